#include "singleindex/columns/coarse.hpp"

#include <array>
#include <cmath>

#include "singleindex/base/simd.hpp"

namespace singleindex {
namespace {

using std::int16_t, std::int32_t;
using CoarseMatrix = Eigen::Matrix<int16_t, Eigen::Dynamic, Eigen::Dynamic>;

// The Euclidean norm of a vector, in its own units.
constexpr double kNorm = 32767;
constexpr int kTileColumns = 2;
constexpr int kTileVectors = 6;

// Writes (values - center) / unit.
void coarsen(const VectorView& values, double center, double unit, int16_t* out) {
  const Index rows = values.size();
  const double inverse = unit > 0 ? 1 / unit : 0;
  const double* in = values.data();
  Index i = 0;
#ifdef __AVX2__
  const auto four = [&](Index at) {
    const __m256d centred = _mm256_sub_pd(_mm256_loadu_pd(in + at), _mm256_set1_pd(center));
    return _mm256_cvtpd_epi32(_mm256_mul_pd(centred, _mm256_set1_pd(inverse)));
  };
  for (; i + 8 <= rows; i += 8) {
    _mm_storeu_si128(reinterpret_cast<__m128i*>(out + i), _mm_packs_epi32(four(i), four(i + 4)));
  }
#endif
  // Adding 1.5 * 2^52 rounds to the nearest integer.
  constexpr double kRounder = 6755399441055744.0;
  for (; i < rows; ++i) {
    out[i] = static_cast<int16_t>((in[i] - center) * inverse + kRounder - kRounder);
  }
  std::fill(out + rows, out + padded_rows(rows), int16_t{0});
}

struct CoarseVectors {
  explicit CoarseVectors(const Vectors& v) : CoarseVectors(v.values) {}
  explicit CoarseVectors(const Matrix& exact)
      : values(padded_rows(exact.rows()), exact.cols()), units(exact.colwise().norm() / kNorm) {
    for (Index k = 0; k < units.size(); ++k) coarsen(exact.col(k), 0, units[k], &values(0, k));
  }

  CoarseMatrix values;
  Vector units;
};

// A tile reuses each loaded value several times, and fetches the next one's columns meanwhile.
template <int P, int Q>
void tile(const int16_t* columns, const int16_t* vectors, Index rows, double* out, Index stride) {
#ifdef __AVX2__
  Sums sums[P][Q];
  for (Index i = 0; i < rows; i += 16) {
    prefetch(columns, 2 * P * (rows + i));
    __m256i x[P];
    for (int p = 0; p < P; ++p) x[p] = load(columns + p * rows + i);
    for (int q = 0; q < Q; ++q) {
      const __m256i v = load_once(vectors + q * rows + i);
      for (int p = 0; p < P; ++p) sums[p][q].add(x[p], v);
    }
  }
  for (int q = 0; q < Q; ++q) {
    for (int p = 0; p < P; ++p) out[q * stride + p] = sums[p][q].total();
  }
#else
  int32_t sums[P][Q] = {};
  for (Index i = 0; i < (rows & ~Index{15}); ++i) {
    for (int p = 0; p < P; ++p) {
      for (int q = 0; q < Q; ++q) sums[p][q] += columns[p * rows + i] * vectors[q * rows + i];
    }
  }
  for (int q = 0; q < Q; ++q) {
    for (int p = 0; p < P; ++p) out[q * stride + p] = sums[p][q];
  }
#endif
}

using Tile = void (*)(const int16_t*, const int16_t*, Index, double*, Index);
constexpr Tile kTiles[kTileColumns][kTileVectors] = {
    {tile<1, 1>, tile<1, 2>, tile<1, 3>, tile<1, 4>, tile<1, 5>, tile<1, 6>},
    {tile<2, 1>, tile<2, 2>, tile<2, 3>, tile<2, 4>, tile<2, 5>, tile<2, 6>}};

// Of up to kTileColumns columns, in integer units.
void multiply(const int16_t* columns, Index count, const CoarseMatrix& vectors, double* out,
              Index stride) {
  for (Index q = 0; q < vectors.cols(); q += kTileVectors) {
    const Index wide = std::min<Index>(kTileVectors, vectors.cols() - q);
    kTiles[count - 1][wide - 1](columns, &vectors(0, q), vectors.rows(), out + q * stride, stride);
  }
}

// The squares of a column whose largest size is at most `peak` units. Returns how many squared
// units make one unit of the result.
double write_squares(const int16_t* column, Index rows, double peak, int16_t* out) {
  // x² / peak is no larger than x in any row, so its norm is within the same bound.
  const auto gain = static_cast<int16_t>(std::max(1.0, kNorm / (peak + 1)));
  for (Index i = 0; i < rows; ++i) {
    const auto raised = static_cast<int16_t>(column[i] * gain);
    out[i] = static_cast<int16_t>((((column[i] * raised) >> 14) + 1) >> 1);
  }
  return 32768.0 / gain;
}

// One vector in bytes, padded to whole registers.
struct BinVector {
  explicit BinVector(const Vectors& v) : cells((v.values.rows() + 31) / 32 * 32) {
    unit = round_to_bytes(v.values.col(0),
                          [&](Index i, std::int8_t byte) { total += cells[i] = byte; });
  }

  std::vector<std::int8_t, Eigen::aligned_allocator<std::int8_t>> cells;
  double unit;
  int32_t total = 0;
};

using BinSums = Eigen::Array<float, kBins, 1>;

// Writes each row's bin. A `gain` of 2^16 would make a bin one unit wide.
void write_bins(const int16_t* x, Index rows, int16_t gain, std::uint8_t* bins) {
  Index i = 0;
#ifdef __AVX2__
  const auto sixteen = [&](Index at) {
    return _mm256_add_epi16(_mm256_mulhi_epi16(load(x + at), _mm256_set1_epi16(gain)),
                            _mm256_set1_epi16(kBins / 2));
  };
  for (; i + 32 <= rows; i += 32) {
    const __m256i bytes =
        _mm256_permute4x64_epi64(_mm256_packus_epi16(sixteen(i), sixteen(i + 16)), 0xD8);
    _mm256_storeu_si256(reinterpret_cast<__m256i*>(bins + i),
                        _mm256_min_epu8(bytes, _mm256_set1_epi8(kBins - 1)));
  }
#endif
  for (; i < rows; ++i) {
    const auto bin = static_cast<int16_t>((x[i] * gain) >> 16);
    bins[i] =
        static_cast<std::uint8_t>(std::clamp<int16_t>(bin, -kBins / 2, kBins / 2 - 1) + kBins / 2);
  }
}

BinSums bin_sums(const std::uint8_t* bins, const BinVector& v, [[maybe_unused]] const void* next) {
  const Index rows = length(v.cells);
  Eigen::Array<int32_t, kBins, 1> sums = decltype(sums)::Zero();
#ifdef __AVX2__
  // So many rounds of two bytes fit 16 bits.
  constexpr Index kRowsAtOnce = 128 * 32;
  static_assert(kBins == 10);
  for (Index start = 0; start < rows; start += kRowsAtOnce) {
    __m256i above[kBins - 1];
    for (__m256i& sum : above) sum = _mm256_setzero_si256();
    for (Index i = start; i < std::min(start + kRowsAtOnce, rows); i += 32) {
      prefetch(next, 2 * i);
      const __m256i own = load_once(bins + i), values = load_once(&v.cells[i]);
      for (int k = 0; k < kBins - 1; ++k) {
        // A table that turns a bin into whether it is past the k-th.
        static constexpr std::uint8_t kSteps[32] = {0, 0, 0, 0, 0, 0, 0, 0, 0,
                                                    1, 1, 1, 1, 1, 1, 1, 1, 1};
        const __m256i table = _mm256_broadcastsi128_si256(
            _mm_loadu_si128(reinterpret_cast<const __m128i*>(kSteps + 8 - k)));
        above[k] = _mm256_add_epi16(above[k],
                                    _mm256_maddubs_epi16(_mm256_shuffle_epi8(table, own), values));
      }
    }
    for (int k = 0; k < kBins - 1; ++k) {
      Sums sum;
      sum.add(above[k]);
      sums[k + 1] += sum.total();
    }
  }
  sums[0] = v.total;
  for (int k = 0; k + 1 < kBins; ++k) sums[k] -= sums[k + 1];
#else
  for (Index i = 0; i < rows; ++i) sums[bins[i]] += v.cells[i];
#endif
  return sums.cast<float>();
}

class CoarsePanel final : public Panel {
 public:
  CoarsePanel(const Measures& measures, Eigen::Ref<Matrix> values, int16_t* room)
      : Panel(measures),
        rows_(values.rows()),
        cells_(room, padded_rows(rows_), cols()),
        units_(known.norms / kNorm) {
    for (Index j = 0; j < cols(); ++j) {
      const Scaling& scaling = known.scalings[j];
      for (Index i = 0; i < rows_ && scaling.winsorizes(); ++i) {
        outliers_.add(j, i, values(i, j), scaling);
      }
      scaling.limit(values.col(j));
      coarsen(values.col(j), scaling.center, units_[j] * scaling.scale, &cells_(0, j));
    }
  }

  Matrix products(const Vectors& v, Outliers outliers) const override {
    const auto& vectors = v.as<CoarseVectors>();
    Matrix out(cols(), v.values.cols());
    for (Index p = 0; p < cols(); p += kTileColumns) {
      multiply(&cells_(0, p), count_from(p), vectors.values, out.data() + p, cols());
    }
    out = units_.asDiagonal() * out * vectors.units.asDiagonal();
    if (outliers == Outliers::kAsMeasured) outliers_.add_products(v, 1, out);
    return out;
  }

  Matrix errors(const Vectors& v) const override {
    const double each = 0.5 * std::sqrt(rows_);
    return each * (2 * kNorm + each) * units_.lazyProduct(v.as<CoarseVectors>().units.transpose());
  }

  double resolution() const override { return 1e-4; }

  Matrix square_products(const Vectors& v) const override {
    const auto& vectors = v.as<CoarseVectors>();
    Matrix out(cols(), v.values.cols());
    CoarseMatrix squares(cells_.rows(), kTileColumns);
    Vector units(cols());
    for (Index p = 0; p < cols(); p += kTileColumns) {
      for (Index j = p; j < p + count_from(p); ++j) {
        const double peak = units_[j] > 0 ? known.scalings[j].peak / units_[j] : 0;
        units[j] = square(units_[j]) *
                   write_squares(cells_.col(j).data(), cells_.rows(), peak, &squares(0, j - p));
      }
      multiply(squares.data(), count_from(p), vectors.values, out.data() + p, cols());
    }
    return units.asDiagonal() * out * vectors.units.asDiagonal();
  }

  Matrix outlier_squares(const Vectors& v) const override {
    Matrix out = Matrix::Zero(cols(), v.values.cols());
    outliers_.add_products(v, 2, out);
    return out;
  }

  Vector between_bins(const Vectors& residual, const Vectors& weights, bool usual) const override {
    const auto &values = residual.as<BinVector>(), &sizes = weights.as<BinVector>();
    std::vector<BinSums> unusual;
    std::vector<BinSums>& per_size = usual ? per_bin_size_ : unusual;
    per_size.reserve(cols());
    Bytes bins(values.cells.size());
    Vector out(cols());
    for (Index j = 0; j < cols(); ++j) {
      const int16_t *x = cells_.col(j).data(), *next = x + cells_.rows();
      write_bins(x, cells_.rows(),
                 static_cast<int16_t>(std::min(65536 * units_[j] / kBinWidth + 0.5, kNorm)),
                 bins.data());
      if (j == length(per_size)) {
        // Rounding can leave a light row without weight.
        const float least = std::max(static_cast<float>(sizes.total) / rows_, 1.0F);
        per_size.push_back((units_[j] > 0 ? 1.0F : 0.0F) /
                           bin_sums(bins.data(), sizes, next).max(least));
      }
      out[j] = (bin_sums(bins.data(), values, next).square() * per_size[j]).sum();
    }
    return out * (square(values.unit) / sizes.unit);
  }

  // Bit b is the sign of the sum of every 128th row from b. Two columns at angle a disagree in a
  // share a / pi of the bits.
  bool sketch(Eigen::Ref<Matrix> words) const override {
    static constexpr Index kBits = 32 * kSketchWords;
    for (Index j = 0; j < cols(); ++j) {
      const int16_t* x = cells_.col(j).data();
      int32_t sums[kBits] = {};
      for (Index start = 0; start < rows_; start += kBits) {
        const Index count = std::min(kBits, rows_ - start);
        for (Index b = 0; b < count; ++b) sums[b] += x[start + b];
      }
      for (Index b = rows_; b < kBits; ++b) sums[b] = x[b % rows_] - x[(7 * b + 1) % rows_];
      for (Index word = 0; word < kSketchWords; ++word) {
        std::uint32_t bits = 0;
        for (int b = 0; b < 32; ++b) bits |= std::uint32_t{sums[32 * word + b] > 0} << b;
        words(j, word) = bits;
      }
    }
    return true;
  }

 private:
  Index count_from(Index first) const { return std::min<Index>(kTileColumns, cols() - first); }

  Index rows_;
  Eigen::Map<CoarseMatrix> cells_;
  Vector units_;
  OutlierList outliers_;
  mutable std::vector<BinSums> per_bin_size_;
};

}  // namespace

std::unique_ptr<Panel> coarse_panel(const Measures& known, Eigen::Ref<Matrix> values,
                                    int16_t* room) {
  return std::make_unique<CoarsePanel>(known, values, room);
}

void CoarseColumns::append(const MatrixView& columns) {
  const Index rows = padded_rows(columns.rows());
  cells_.resize(cells_.size() + rows * columns.cols());
  for (const auto& column : columns.colwise()) {
    const double unit = column.norm() / kNorm;
    coarsen(column, 0, unit, &cells_[rows * units_.size()]);
    units_.push_back(static_cast<float>(unit));
  }
}

Eigen::MatrixXf CoarseColumns::products(const Eigen::MatrixXf& vectors) const {
  const CoarseVectors rounded(vectors.cast<double>());
  const Index count = length(units_);
  Matrix out(count, vectors.cols());
  for (Index p = 0; p < count; p += kTileColumns) {
    multiply(&cells_[p * vectors.rows()], std::min<Index>(kTileColumns, count - p), rounded.values,
             out.data() + p, count);
  }
  return Eigen::VectorXf::Map(units_.data(), count).asDiagonal() * out.cast<float>() *
         rounded.units.cast<float>().asDiagonal();
}

}  // namespace singleindex
