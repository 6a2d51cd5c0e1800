#include "singleindex/base/cross.hpp"

#include <algorithm>
#include <array>
#include <type_traits>

namespace singleindex {
namespace {

#ifdef EIGEN_VECTORIZE_AVX
constexpr int kRegisterBytes = 32;
#else
constexpr int kRegisterBytes = 16;
#endif
template <class T>
using Lanes = Eigen::Array<T, kRegisterBytes / sizeof(T), 1>;

// A general matrix product first copies both sides into tiles, which costs as much as the
// arithmetic when a side has few columns. Here 4 x 3 dot products run straight from the columns:
// twelve sums and four operands fill the sixteen vector registers.
constexpr int kTileA = 4;
constexpr int kTileB = 3;
constexpr Index kRowsInCache = 1024;

// The arithmetic is in the precision of B.
template <class A, class B>
struct Operands {
  const A* a;
  Index a_stride;
  const B* b;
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

template <class B, class A>
Lanes<B> load(const A* from) {
  using Stored = Eigen::Array<A, Lanes<B>::SizeAtCompileTime, 1>;
#ifdef EIGEN_VECTORIZE_AVX
  // Eigen would convert these one at a time.
  if constexpr (!std::is_same_v<A, B>) {
    Lanes<B> lanes;
    _mm256_storeu_pd(lanes.data(), _mm256_cvtps_pd(_mm_loadu_ps(from)));
    return lanes;
  }
#endif
  return Stored::Map(from).template cast<B>();
}

template <class A, class B, int Power, int P, int Q>
void add_tile(const Operands<A, B>& at) {
  constexpr Index kLanes = Lanes<B>::SizeAtCompileTime;
  Lanes<B> sums[P][Q];
  for (auto& row : sums) {
    for (auto& sum : row) sum.setZero();
  }
  Index i = 0;
  for (; i + kLanes <= at.rows; i += kLanes) {
    Lanes<B> right[Q];
    for (int q = 0; q < Q; ++q) right[q] = Lanes<B>::Map(at.b + q * at.b_stride + i);
    for (int p = 0; p < P; ++p) {
      const Lanes<B> left = raised<Power>(load<B>(at.a + p * at.a_stride + i));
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

template <class A, class B, int Power, int P>
constexpr void (*kTileRow[kTileB])(const Operands<A, B>&) = {
    add_tile<A, B, Power, P, 1>, add_tile<A, B, Power, P, 2>, add_tile<A, B, Power, P, 3>};

// Adds to `out`.
template <int Power = 1, class Left, class Right>
void multiply(const Left& a, const Right& b, bool lower_only, Eigen::Ref<Matrix> out) {
  using A = typename Left::Scalar;
  using B = typename Right::Scalar;
  const std::array tiles{kTileRow<A, B, Power, 1>, kTileRow<A, B, Power, 2>,
                         kTileRow<A, B, Power, 3>, kTileRow<A, B, Power, kTileA>};
  for (Index i = 0; i < a.rows(); i += kRowsInCache) {
    const Index rows = std::min(kRowsInCache, a.rows() - i);
    for (Index q = 0; q < b.cols(); q += kTileB) {
      const Index wide = std::min<Index>(kTileB, b.cols() - q);
      for (Index p = lower_only ? q : 0; p < a.cols(); p += kTileA) {
        const Index tall = std::min<Index>(kTileA, a.cols() - p);
        tiles[tall - 1][wide - 1]({a.col(p).data() + i, a.outerStride(), b.col(q).data() + i,
                                   b.outerStride(), rows, &out(p, q), out.outerStride()});
      }
    }
  }
}

template <class Right>
void multiply_power(const SingleView& a, Index power, const Right& b, Eigen::Ref<Matrix> out) {
  out.setZero();
  // The low powers, which do most of the work, are taken in registers.
  if (power == 1) return multiply<1>(a, b, false, out);
  if (power == 2) return multiply<2>(a, b, false, out);
  if (power == 3) return multiply<3>(a, b, false, out);
  if (power == 4) return multiply<4>(a, b, false, out);
  Matrix powers = a.cast<double>();
  for (Index p = 1; p < power; ++p) powers.array() *= a.cast<double>().array();
  cross(powers, b.template cast<double>(), out);
}

Matrix mirrored(Matrix lower) {
  lower.triangularView<Eigen::StrictlyUpper>() = lower.transpose();
  return lower;
}

}  // namespace

void cross(const MatrixView& a, const MatrixView& b, Eigen::Ref<Matrix> out) {
  out.setZero();
  multiply(a, b, false, out);
}

Matrix cross(const MatrixView& a, const MatrixView& b) {
  Matrix out(a.cols(), b.cols());
  cross(a, b, out);
  return out;
}

void cross_power(const SingleView& a, Index power, const MatrixView& b, Eigen::Ref<Matrix> out) {
  multiply_power(a, power, b, out);
}

void cross_power_single(const SingleView& a, Index power, const SingleView& b,
                        Eigen::Ref<Matrix> out) {
  multiply_power(a, power, b, out);
}

Matrix gram(const MatrixView& a) {
  Matrix out = Matrix::Zero(a.cols(), a.cols());
  multiply(a, a, true, out);
  return mirrored(std::move(out));
}

Matrix gram(const StridedView& a, const Vector& weights) {
  Matrix out = Matrix::Zero(a.cols(), a.cols()), band;
  for (Index i = 0; i < a.rows(); i += kRowsInCache / 4) {
    const Index rows = std::min(kRowsInCache / 4, a.rows() - i);
    band = Vector(weights.segment(i, rows).cwiseSqrt()).asDiagonal() * a.middleRows(i, rows);
    multiply(band, band, true, out);
  }
  return mirrored(std::move(out));
}

}  // namespace singleindex
