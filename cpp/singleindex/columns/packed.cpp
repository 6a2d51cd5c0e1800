#include "singleindex/columns/packed.hpp"

#include <cmath>
#include <utility>

#include "singleindex/base/simd.hpp"

namespace singleindex {
namespace {

using std::int32_t, std::int8_t, std::uint8_t;
using Values = Eigen::Array4d;  // One for each code.

// Eight products of such an entry and a byte fit 16 bits, and so many chunks of them 32.
constexpr double kLargestEntry = 32;
constexpr Index kChunksAtOnce = 2048;
constexpr Index kChunkRows = 4 * kCallChunk;
constexpr int kTileVectors = 6;

// Within a chunk, all the rows that come first in their bytes, then those that come second...
struct ByteVectors {
  explicit ByteVectors(const Vectors& v) : count(v.values.cols()), digits(1 + v.precise) {
    const Placement& placement = v.columns.placement();
    chunks = (placement.stored + kChunkRows - 1) / kChunkRows;
    cells.setZero(chunks * kChunkRows, digits * count);
    units.resize(cells.cols());
    Matrix left = v.values;
    for (Index k = 0; k < cells.cols(); ++k) {
      auto rest = left.col(k % count);
      Vector bytes = Vector::Zero(rest.size());
      units[k] = round_to_bytes(rest, [&](Index i, int8_t byte) {
        const Index place = placement[i], within = place % kChunkRows;
        bytes[i] = cells(place - within + within % 4 * kCallChunk + within / 4, k) = byte;
      });
      rest -= units[k] * bytes;
    }
    sums = (v.values - left).colwise().sum();
    norms = (v.values - left).colwise().norm();
    errors = left.colwise().norm();
  }

  Index count, digits, chunks;
  Eigen::Matrix<int8_t, Eigen::Dynamic, Eigen::Dynamic> cells;
  Vector units, sums, norms, errors;
};

// Adds the products of a column's table entries with Q vectors.
#ifdef __AVX2__
constexpr Index kAhead = 4096;

template <int Q>
void tile(const uint8_t* column, std::uint32_t entries, const int8_t* vectors, Index stride,
          Index chunks, double* out) {
  // From a half byte to the entry of its lower row, and to that of its upper one.
  const __m256i lower = _mm256_set1_epi32(static_cast<int>(entries)), half = _mm256_set1_epi8(15);
  const __m256i upper = _mm256_shuffle_epi8(
      lower, _mm256_broadcastsi128_si256(_mm_setr_epi32(0, 0x01010101, 0x02020202, 0x03030303)));
  Sums sums[Q];
  for (Index c = 0; c < chunks; ++c, vectors += kChunkRows) {
    prefetch(column, c * kCallChunk + kAhead);
    const __m256i bytes = load(column + c * kCallChunk), low = _mm256_and_si256(bytes, half);
    const __m256i high = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), half);
    const __m256i x[4] = {_mm256_shuffle_epi8(lower, low), _mm256_shuffle_epi8(upper, low),
                          _mm256_shuffle_epi8(lower, high), _mm256_shuffle_epi8(upper, high)};
    for (int q = 0; q < Q; ++q) {
      const int8_t* v = vectors + q * stride;
      __m256i pairs = _mm256_maddubs_epi16(x[0], load(v));
      for (int k = 1; k < 4; ++k) {
        pairs = _mm256_add_epi16(pairs, _mm256_maddubs_epi16(x[k], load(v + k * kCallChunk)));
      }
      sums[q].add(pairs);
    }
  }
  for (int q = 0; q < Q; ++q) out[q] += sums[q].total();
}
#else
template <int Q>
void tile(const uint8_t* column, std::uint32_t entries, const int8_t* vectors, Index stride,
          Index chunks, double* out) {
  uint8_t table[4];
  for (int code = 0; code < 4; ++code) table[code] = static_cast<uint8_t>(entries >> 8 * code);
  int32_t sums[Q] = {};
  std::int16_t x[kChunkRows];
  for (Index c = 0; c < chunks; ++c, column += kCallChunk, vectors += kChunkRows) {
    for (int k = 0; k < 4; ++k) {
      for (Index b = 0; b < kCallChunk; ++b) {
        const auto code = static_cast<uint8_t>((column[b] >> (2 * k)) & 3);
        x[k * kCallChunk + b] =
            static_cast<uint8_t>((code == 0) * table[0] + (code == 1) * table[1] +
                                 (code == 2) * table[2] + (code == 3) * table[3]);
      }
    }
    for (int q = 0; q < Q; ++q) {
      for (Index i = 0; i < kChunkRows; ++i)
        sums[q] += x[i] * std::int16_t{vectors[q * stride + i]};
    }
  }
  for (int q = 0; q < Q; ++q) out[q] += sums[q];
}
#endif

constexpr std::array<decltype(&tile<1>), kTileVectors> kTiles{tile<1>, tile<2>, tile<3>,
                                                              tile<4>, tile<5>, tile<6>};

Values standardized(const Scaling& scaling, Outliers outliers = Outliers::kWinsorized) {
  Values raw(kCallValues[0], scaling.center, kCallValues[2], kCallValues[3]);
  if (outliers == Outliers::kWinsorized)
    raw = raw.max(scaling.limits.lower).min(scaling.limits.upper);
  return (raw - scaling.center) * (scaling.constant() ? 0 : 1 / scaling.scale);
}

// A value that no row has must not stretch a table's range.
Values occurring(const Scaling& scaling) {
  return standardized(scaling).max(-scaling.peak).min(scaling.peak);
}

// The slope of x² between the two values that are nearest the mean.
double chord(const Scaling& scaling) {
  return scaling.constant() ? 0
                            : ((scaling.center < 1 ? 1 : 3) - 2 * scaling.center) / scaling.scale;
}

// Those two have one entry here, so the third's needs no rounding either.
Values bend(const Scaling& scaling) {
  const Values x = occurring(scaling);
  return x * (x - chord(scaling));
}

// Without a unit, the entries take their whole range.
CallTable rounded(const Values& values, double unit = 0) {
  const double base = values.minCoeff();
  if (unit == 0) unit = (values.maxCoeff() - base) / kLargestEntry;
  const Eigen::Array4i entries = ((values - base) * (unit > 0 ? 1 / unit : 0) + 0.5).cast<int>();
  return {static_cast<float>(base), static_cast<float>(unit),
          static_cast<std::uint32_t>(entries[0] | entries[1] << 8 | entries[2] << 16 |
                                     entries[3] << 24)};
}

// In sixteenths of an allele, so that only the gaps' entry is rounded.
CallTable line(const Scaling& scaling, Outliers outliers) {
  return rounded(standardized(scaling, outliers),
                 scaling.constant() ? 0 : 2 / kLargestEntry / scaling.scale);
}

Values left_by(const CallTable& table, const Values& values) {
  const std::uint32_t all = table.entries;
  return values - table.base -
         double{table.unit} * Values(all & 255, all >> 8 & 255, all >> 16 & 255, all >> 24);
}

class PackedPanel final : public Panel {
 public:
  PackedPanel(const Measures& measures, Calls calls) : Panel(measures), calls_(calls) {}

  Matrix products(const Vectors& v, Outliers outliers) const override {
    return multiply(v, [&](Index j) {
      const bool differs = outliers == Outliers::kAsMeasured && scaling(j).winsorizes();
      return differs ? line(scaling(j), outliers) : known.lines[j];
    });
  }

  Matrix errors(const Vectors& v) const override {
    const auto& vectors = v.as<ByteVectors>();
    Vector of_tables(cols());
    for (Index j = 0; j < cols(); ++j) {
      Values squares = left_by(known.lines[j], standardized(scaling(j))).square();
      const double of_gaps = std::exchange(squares[1], 0) * scaling(j).gaps;
      of_tables[j] = std::sqrt(of_gaps + squares.maxCoeff() * v.values.rows());
    }
    return known.norms.lazyProduct(vectors.errors.transpose()) +
           of_tables.lazyProduct(vectors.norms.transpose());
  }

  double resolution() const override { return 3e-3; }

  // Differences are taken from these, so they get a second digit.
  Matrix square_products(const Vectors& v) const override {
    return in_two_digits(v, [](const Scaling& own) -> Values { return occurring(own).square(); });
  }

  Matrix outlier_squares(const Vectors& v) const override {
    return multiply(v, [&](Index j) {
      if (!scaling(j).winsorizes()) return CallTable{};
      return rounded(standardized(scaling(j), Outliers::kAsMeasured).square() -
                     standardized(scaling(j)).square());
    });
  }

  Matrix bend_products(const Vectors& v, const MatrixView& linear) const override {
    Matrix out =
        v.precise ? in_two_digits(v, bend) : multiply(v, [&](Index j) { return known.bends[j]; });
    Vector slopes(cols());
    for (Index j = 0; j < cols(); ++j) slopes[j] = chord(scaling(j)) - scaling(j).skewness;
    return out + slopes.asDiagonal() * linear;
  }

  // A parabola passes through the means of all three values.
  Vector between_bins(const Vectors& residual, const Vectors& weights, bool) const override {
    const Matrix linear = products(residual, Outliers::kWinsorized);
    const Eigen::ArrayXd bends = bend_products(residual, linear);
    return (linear.array().square() + bends.square() * known.per_bend_variance()) /
           weights.as<ByteVectors>().sums[0];
  }

 private:
  const Scaling& scaling(Index j) const { return known.scalings[j]; }

  Matrix in_two_digits(const Vectors& v, Values (*function)(const Scaling&)) const {
    std::vector<CallTable> rest(cols());
    const Matrix first = multiply(v, [&](Index j) {
      const Values values = function(scaling(j));
      const CallTable table = rounded(values);
      rest[j] = rounded(left_by(table, values));
      return table;
    });
    return first + multiply(v, [&](Index j) { return rest[j]; });
  }

  template <class TableOf>
  Matrix multiply(const Vectors& v, TableOf table_of) const {
    const auto& vectors = v.as<ByteVectors>();
    const Index wide = vectors.cells.cols(), count = vectors.count;
    Matrix sums = Matrix::Zero(wide, cols());
    Vector bases(cols()), units(cols());
    for (Index j = 0; j < cols(); ++j) {
      const auto [base, unit, entries] = table_of(j);
      bases[j] = base;
      units[j] = unit;
      for (Index c = 0; c < vectors.chunks && unit > 0; c += kChunksAtOnce) {
        for (Index q = 0; q < wide; q += kTileVectors) {
          kTiles[std::min<Index>(kTileVectors, wide - q) - 1](
              calls_.column(j) + c * kCallChunk, entries, &vectors.cells(c * kChunkRows, q),
              vectors.cells.rows(), std::min(kChunksAtOnce, vectors.chunks - c), &sums(q, j));
        }
      }
    }
    Matrix out = bases.lazyProduct(vectors.sums.transpose());
    for (Index q = 0; q < wide; ++q)
      out.col(q % count) += vectors.units[q] * units.cwiseProduct(sums.row(q).transpose());
    return out;
  }

  Calls calls_;
};

class PackedColumns final : public Columns {
 public:
  PackedColumns(const uint8_t* data, Index stored_rows, Index cols, Indices rows)
      : Columns(length(rows), cols),
        data_(data),
        stride_((stored_rows + 3) / 4),
        placement_(stored_rows, std::move(rows)) {}

  void read(const Indices& columns, Eigen::Ref<Matrix> out) const override {
    for (Index j = 0; j < length(columns); ++j) {
      const uint8_t* column = data_ + columns[j] * stride_;
      double* cells = &out(0, j);
      for (const std::size_t place : placement_.places) {
        *cells++ = kCallValues[(column[place / 4] >> (2 * (place % 4))) & 3];
      }
    }
  }

  bool compact() const override { return true; }
  const Placement& placement() const override {
    return repeats() ? Columns::placement() : placement_;
  }

  std::optional<Calls> calls(Index first, Index count, Bytes& buffer) const override {
    if (repeats()) return {};
    const uint8_t* start = data_ + first * stride_;
    if ((cols() - first - count) * stride_ >= kCallChunk) return Calls{start, stride_, kGap, false};
    reserve_calls(placement_.stored, count, buffer);
    std::copy_n(start, count * stride_, buffer.data());
    return Calls{buffer.data(), stride_};
  }

 private:
  bool repeats() const { return placement_.used < rows(); }

  const uint8_t* data_;
  Index stride_;
  Placement placement_;
};

}  // namespace

std::unique_ptr<Panel> packed_panel(Measures& known, Calls calls) {
  known.lines.reserve(known.scalings.size());
  known.bends.reserve(known.scalings.size());
  for (Index j = length(known.lines); j < length(known.scalings); ++j) {
    known.lines.push_back(line(known.scalings[j], Outliers::kWinsorized));
    known.bends.push_back(rounded(bend(known.scalings[j])));
  }
  return std::make_unique<PackedPanel>(known, calls);
}

std::shared_ptr<Columns> packed_columns(const uint8_t* data, Index stored_rows, Index cols,
                                        Indices rows) {
  require(!rows.empty(), "there must be a row");
  return std::make_shared<PackedColumns>(data, stored_rows, cols, std::move(rows));
}

}  // namespace singleindex
