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

// A residual and the weights in bytes, padded to whole registers.
struct BinVectors {
  explicit BinVectors(const Vectors& v)
      : cells(decltype(cells)::Zero((v.values.rows() + 31) / 32 * 32, 2)) {
    for (int k = 0; k < 2; ++k) {
      units[k] =
          round_to_bytes(v.values.col(k), [&](Index i, std::int8_t byte) { cells(i, k) = byte; });
    }
    totals = cells.cast<int32_t>().colwise().sum();
  }

  Eigen::Matrix<std::int8_t, Eigen::Dynamic, 2> cells;
  Eigen::Array2d units;
  Eigen::Array<int32_t, 1, 2> totals;
};

using BinSums = Eigen::Array<int32_t, kBins, 2>;
static_assert(kBins == 10, "the kernel takes the bins in threes, and the last from the total");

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

#ifdef __AVX2__
BinSums bin_sums(const std::uint8_t* bins, const BinVectors& v, const void* next) {
  // So many rounds of two bytes fit 16 bits.
  constexpr Index kRowsAtOnce = 128 * 32;
  const Index rows = v.cells.rows();
  BinSums out;
  for (int first = 0; first + 1 < kBins; first += 3) {
    // Tables that turn a bin into the indicator of one of these three.
    static constexpr std::uint8_t kOne[32] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1};
    __m256i tables[3];
    for (int k = 0; k < 3; ++k) {
      tables[k] = _mm256_broadcastsi128_si256(
          _mm_loadu_si128(reinterpret_cast<const __m128i*>(kOne + 10 - first - k)));
    }
    Sums sums[3][2];
    for (Index start = 0; start < rows; start += kRowsAtOnce) {
      __m256i parts[3][2] = {};
      for (Index i = start; i < std::min(start + kRowsAtOnce, rows); i += 32) {
        prefetch(next, 2 * i);
        const __m256i own = load(bins + i), residual = load(&v.cells(i, 0)),
                      weight = load(&v.cells(i, 1));
        for (int k = 0; k < 3; ++k) {
          const __m256i inside = _mm256_shuffle_epi8(tables[k], own);
          parts[k][0] = _mm256_add_epi16(parts[k][0], _mm256_maddubs_epi16(inside, residual));
          parts[k][1] = _mm256_add_epi16(parts[k][1], _mm256_maddubs_epi16(inside, weight));
        }
      }
      for (int k = 0; k < 6; ++k) sums[k / 2][k % 2].add(parts[k / 2][k % 2]);
    }
    for (int k = 0; k < 6; ++k) out(first + k / 2, k % 2) = sums[k / 2][k % 2].total();
  }
  out.row(kBins - 1) = v.totals - out.topRows<kBins - 1>().colwise().sum();
  return out;
}
#else
BinSums bin_sums(const std::uint8_t* bins, const BinVectors& v, const void*) {
  BinSums out = BinSums::Zero();
  for (Index i = 0; i < v.cells.rows(); ++i)
    out.row(bins[i]) += v.cells.row(i).array().cast<int32_t>();
  return out;
}
#endif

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

  Vector between_bins(const Vectors& v) const override {
    const auto& vectors = v.as<BinVectors>();
    Bytes bins(vectors.cells.rows());
    Vector out = Vector::Zero(cols());
    for (Index j = 0; j < cols(); ++j) {
      if (units_[j] == 0) continue;
      const int16_t* x = cells_.col(j).data();
      write_bins(x, cells_.rows(),
                 static_cast<int16_t>(std::min(65536 * units_[j] / kBinWidth + 0.5, kNorm)),
                 bins.data());
      const Eigen::Array<double, kBins, 2> sums =
          bin_sums(bins.data(), vectors, x + cells_.rows()).cast<double>();
      // Rounding can leave a light row without weight.
      out[j] = (sums.col(0).square() /
                sums.col(1).max(vectors.totals[1] / static_cast<double>(rows_)).max(1.0))
                   .sum();
    }
    return out * (square(vectors.units[0]) / vectors.units[1]);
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
