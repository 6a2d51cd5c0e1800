#include "singleindex/base/cross.hpp"

#include <algorithm>

namespace singleindex {
namespace {

#ifdef EIGEN_VECTORIZE_AVX
constexpr int kLanes = 4;
#else
constexpr int kLanes = 2;
#endif
using Lanes = Eigen::Array<double, kLanes, 1>;

// A general matrix product first copies both sides into tiles, which costs as much as the
// arithmetic when a side has few columns. Here 4 x 3 dot products run straight from the columns:
// twelve sums and four operands fill the sixteen vector registers.
constexpr int kTileA = 4;
constexpr int kTileB = 3;
constexpr Index kRowsInCache = 1024;

template <class T>
struct Operands {
  const T* a;
  Index a_stride;
  const double* b;
  Index b_stride;
  Index rows;
  double* out;
  Index out_stride;
};

template <int Power, class Value>
Value raised(const Value& value) {
  if constexpr (Power == 1)
    return value;
  else
    return raised<Power - 1>(value) * value;
}

Lanes load(const double* from) { return Lanes::Map(from); }

Lanes load(const float* from) {
  Lanes lanes;
#ifdef EIGEN_VECTORIZE_AVX
  // Eigen would convert these one at a time.
  _mm256_storeu_pd(lanes.data(), _mm256_cvtps_pd(_mm_loadu_ps(from)));
#else
  lanes << from[0], from[1];
#endif
  return lanes;
}

template <class T, int Power, int P, int Q>
void add_tile(const Operands<T>& at) {
  Lanes sums[P][Q];
  for (auto& row : sums) {
    for (Lanes& sum : row) sum.setZero();
  }
  Index i = 0;
  for (; i + kLanes <= at.rows; i += kLanes) {
    Lanes right[Q];
    for (int q = 0; q < Q; ++q) right[q] = Lanes::Map(at.b + q * at.b_stride + i);
    for (int p = 0; p < P; ++p) {
      const Lanes left = raised<Power>(load(at.a + p * at.a_stride + i));
      for (int q = 0; q < Q; ++q) sums[p][q] += left * right[q];
    }
  }
  double totals[P][Q];
  for (int p = 0; p < P; ++p) {
    for (int q = 0; q < Q; ++q) totals[p][q] = sums[p][q].sum();
  }
  for (int p = 0; p < P; ++p) {
    for (int q = 0; q < Q; ++q) {
      for (Index k = i; k < at.rows; ++k) {
        totals[p][q] +=
            raised<Power, double>(at.a[p * at.a_stride + k]) * at.b[q * at.b_stride + k];
      }
      at.out[q * at.out_stride + p] += totals[p][q];
    }
  }
}

template <class T, int Power>
constexpr void (*kTiles[kTileA][kTileB])(const Operands<T>&) = {
    {add_tile<T, Power, 1, 1>, add_tile<T, Power, 1, 2>, add_tile<T, Power, 1, 3>},
    {add_tile<T, Power, 2, 1>, add_tile<T, Power, 2, 2>, add_tile<T, Power, 2, 3>},
    {add_tile<T, Power, 3, 1>, add_tile<T, Power, 3, 2>, add_tile<T, Power, 3, 3>},
    {add_tile<T, Power, 4, 1>, add_tile<T, Power, 4, 2>, add_tile<T, Power, 4, 3>}};

template <int Power = 1, class View>
void multiply(const View& a, const MatrixView& b, bool lower_only, Eigen::Ref<Matrix> out) {
  out.setZero();
  for (Index i = 0; i < a.rows(); i += kRowsInCache) {
    const Index rows = std::min(kRowsInCache, a.rows() - i);
    for (Index q = 0; q < b.cols(); q += kTileB) {
      const Index wide = std::min<Index>(kTileB, b.cols() - q);
      for (Index p = lower_only ? q : 0; p < a.cols(); p += kTileA) {
        const Index tall = std::min<Index>(kTileA, a.cols() - p);
        kTiles<typename View::Scalar, Power>[tall - 1][wide - 1](
            {a.col(p).data() + i, a.outerStride(), b.col(q).data() + i, b.outerStride(), rows,
             &out(p, q), out.outerStride()});
      }
    }
  }
}

}  // namespace

void cross(const MatrixView& a, const MatrixView& b, Eigen::Ref<Matrix> out) {
  multiply(a, b, false, out);
}

Matrix cross(const MatrixView& a, const MatrixView& b) {
  Matrix out(a.cols(), b.cols());
  multiply(a, b, false, out);
  return out;
}

void cross_power(const SingleView& a, Index power, const MatrixView& b, Eigen::Ref<Matrix> out) {
  // The low powers, which do most of the work, are taken in registers.
  if (power == 1) return multiply<1>(a, b, false, out);
  if (power == 2) return multiply<2>(a, b, false, out);
  if (power == 3) return multiply<3>(a, b, false, out);
  if (power == 4) return multiply<4>(a, b, false, out);
  Matrix powers = a.cast<double>();
  for (Index p = 1; p < power; ++p) powers.array() *= a.cast<double>().array();
  cross(powers, b, out);
}

Matrix gram(const MatrixView& a) {
  Matrix out(a.cols(), a.cols());
  multiply(a, a, true, out);
  out.triangularView<Eigen::StrictlyUpper>() = out.transpose();
  return out;
}

}  // namespace singleindex
