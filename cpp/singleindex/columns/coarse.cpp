#include "singleindex/columns/coarse.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace singleindex {
namespace {

using std::int16_t, std::int32_t;

constexpr int kTileColumns = 2;
constexpr int kTileVectors = 4;

// Integer sums may be reordered, so compilers turn this plain loop into multiply-add
// instructions on 16-bit pairs. A tile reuses each loaded value several times.
template <int P, int Q>
void tile(const int16_t* columns, const int16_t* vectors, Index rows, double* out, Index stride) {
  int32_t sums[P][Q] = {};
  const Index padded = rows & ~Index{15};
  for (Index i = 0; i < padded; ++i) {
    for (int p = 0; p < P; ++p) {
      for (int q = 0; q < Q; ++q) sums[p][q] += columns[p * rows + i] * vectors[q * rows + i];
    }
  }
  for (int p = 0; p < P; ++p) {
    for (int q = 0; q < Q; ++q) out[q * stride + p] = sums[p][q];
  }
}

using Tile = void (*)(const int16_t*, const int16_t*, Index, double*, Index);
constexpr Tile kTiles[kTileColumns][kTileVectors] = {
    {tile<1, 1>, tile<1, 2>, tile<1, 3>, tile<1, 4>},
    {tile<2, 1>, tile<2, 2>, tile<2, 3>, tile<2, 4>}};

}  // namespace

double coarsen(const VectorView& values, int16_t* out) {
  const Index rows = values.size();
  const double unit = values.norm() / kCoarseNorm;
  const double inverse = unit > 0 ? 1 / unit : 0;
  const double* in = values.data();
  // Adding 1.5 * 2^52 rounds to nearest and leaves the integer in the low bits.
  constexpr double kRounder = 6755399441055744.0;
  for (Index i = 0; i < rows; ++i) {
    const double shifted = in[i] * inverse + kRounder;
    std::int64_t bits;
    std::memcpy(&bits, &shifted, sizeof bits);
    out[i] = static_cast<int16_t>(bits);
  }
  std::fill(out + rows, out + padded_rows(rows), int16_t{0});
  return unit;
}

CoarseVectors::CoarseVectors(const MatrixView& vectors)
    : values(padded_rows(vectors.rows()), vectors.cols()), units(vectors.cols()) {
  for (Index k = 0; k < vectors.cols(); ++k) units[k] = coarsen(vectors.col(k), &values(0, k));
}

double coarse_squares(const int16_t* column, Index rows, double peak, int16_t* out) {
  // x² / peak is no larger than x in any row, so its norm is within the same bound.
  const auto gain = static_cast<int16_t>(std::max(1.0, kCoarseNorm / (peak + 1)));
  for (Index i = 0; i < rows; ++i) {
    const auto raised = static_cast<int16_t>(column[i] * gain);
    out[i] = static_cast<int16_t>((((column[i] * raised) >> 14) + 1) >> 1);
  }
  return 32768.0 / gain;
}

void coarse_cross(const CoarseView& columns, const VectorView& units, const CoarseVectors& vectors,
                  Eigen::Ref<Matrix> out) {
  const Index count = vectors.values.cols();
  for (Index q = 0; q < count; q += kTileVectors) {
    const Index wide = std::min<Index>(kTileVectors, count - q);
    for (Index p = 0; p < columns.cols(); p += kTileColumns) {
      const Index tall = std::min<Index>(kTileColumns, columns.cols() - p);
      kTiles[tall - 1][wide - 1](columns.col(p).data(), vectors.values.col(q).data(),
                                 columns.rows(), &out(p, q), out.outerStride());
    }
  }
  for (Index q = 0; q < count; ++q) out.col(q).array() *= units.array() * vectors.units[q];
}

double coarse_error(Index rows) {
  const double each = 0.5 * std::sqrt(rows) / kCoarseNorm;
  return each * (2 + each);
}

}  // namespace singleindex
