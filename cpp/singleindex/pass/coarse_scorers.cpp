#include <algorithm>
#include <cmath>

#include "singleindex/pass/scorer.hpp"

namespace singleindex {
namespace {

// Below these shares, a coarse difference of squares is rounding error.
constexpr double kResolvedCurvature = 1e-3;
constexpr double kResolvedDirection = 1e-4;

Matrix products_with_squares(const CoarseView& columns, const PanelCache& known,
                             const CoarseVectors& vectors, Scratch& scratch) {
  scratch.squares.resize(columns.rows(), columns.cols());
  Vector units(columns.cols());
  for (Index j = 0; j < columns.cols(); ++j) {
    const double unit = known.units[j];
    const double peak = unit > 0 ? known.scalings[j].peak / unit : 0;
    units[j] = square(unit) *
               coarse_squares(columns.col(j).data(), columns.rows(), peak, &scratch.squares(0, j));
  }
  Matrix products(columns.cols(), vectors.units.size());
  coarse_cross(scratch.squares, units, vectors, products);
  return products;
}

}  // namespace

Scorer product_scorer(const Query& query, const Block& block) {
  block.reserve_coarse();
  const double slack = coarse_error(query.vectors.rows()) * square(kCoarseNorm);
  return {query.vectors.cols(), [&block, slack, vectors = CoarseVectors(query.vectors)](
                                    Index panel, Scratch& scratch, Eigen::Ref<Matrix> out) {
            const CoarseView columns = block.coarse(panel, scratch);
            const Vector& units = block.cache().panels[panel].units;
            coarse_cross(columns, units, vectors, out);
            for (Index k = 0; k < out.cols(); ++k) {
              out.col(k) = out.col(k).cwiseAbs() + slack * vectors.units[k] * units;
            }
          }};
}

Scorer index_scorer(const Query& query, const Block& block) {
  const Matrix& all = query.vectors;
  const bool projected = query.score == Score::kClimb;
  require(projected ? all.cols() >= 4 : all.cols() % 3 == 0, "malformed index query");
  block.reserve_coarse();
  const Index models = projected ? 1 : all.cols() / 3;
  const Index projections = projected ? all.cols() - 4 : 0;
  Matrix linear(all.rows(), 3 * models + projections);
  linear << all.leftCols(3 * models), all.rightCols(projections);
  Matrix quadratic(all.rows(), models + projected);
  for (Index model = 0; model < models; ++model) quadratic.col(model) = all.col(3 * model + 1);
  if (projected) quadratic.col(1) = all.col(3);

  return {2 * models,
          [=, &block, with_x = CoarseVectors(linear), with_square = CoarseVectors(quadratic)](
              Index panel, Scratch& scratch, Eigen::Ref<Matrix> out) {
            const CoarseView columns = block.coarse(panel, scratch);
            const PanelCache& known = block.cache().panels[panel];
            Matrix first(columns.cols(), with_x.units.size());
            coarse_cross(columns, known.units, with_x, first);
            const Matrix second = products_with_squares(columns, known, with_square, scratch);
            const Eigen::ArrayXd per_curvature = known.curvature.unaryExpr(
                [](double value) { return value > kResolvedCurvature ? 1 / value : 0; });

            for (Index model = 0; model < models; ++model) {
              const auto level = first.col(3 * model + 1).array();
              const auto bend = second.col(model).array() - known.skewness.array() * level;
              out.col(2 * model) = first.col(3 * model).array().square();
              out.col(2 * model + 1) = level.square() + first.col(3 * model + 2).array().square() +
                                       bend.square() * per_curvature;
            }
            if (!projected) return;
            for (Index j = 0; j < out.rows(); ++j) {
              const double whole = second(j, 1);
              const double outside = whole - first.row(j).tail(projections).squaredNorm();
              out(j, 0) = whole > 0 ? out(j, 0) / std::max(outside, kResolvedDirection * whole) : 0;
            }
          }};
}

Scorer bin_scorer(const Query& query, const Block& block) {
  require(query.vectors.cols() == 1, "malformed bin query");
  block.reserve_coarse();
  constexpr int kBins = 10;
  constexpr float kBinsPerDeviation = 2.5F;
  // A row's weight and residual share one integer, so that one addition sums both.
  constexpr std::int64_t kHigh = std::int64_t{1} << 32;
  const Index rows = query.vectors.rows();
  const double weight_unit = rows / 1e9;
  const double residual_unit = std::max(query.vectors.lpNorm<1>(), 1e-280) / 1e9;
  std::vector<std::int64_t> cells(padded_rows(rows));
  for (Index i = 0; i < rows; ++i) {
    cells[i] = std::llround(query.vectors(i, 0) / residual_unit) * kHigh +
               std::llround(block.weights()[i] / weight_unit);
  }

  return {1, [=, &block](Index panel, Scratch& scratch, Eigen::Ref<Matrix> out) {
            const CoarseView columns = block.coarse(panel, scratch);
            const Index padded = columns.rows();
            std::vector<std::int32_t> bins(padded);
            for (Index j = 0; j < columns.cols(); ++j) {
              const auto unit = static_cast<float>(block.cache().panels[panel].units[j]);
              const std::int16_t* x = columns.col(j).data();
              for (Index i = 0; i < padded; ++i) {
                const auto bin = static_cast<int>(x[i] * (unit * kBinsPerDeviation) + kBins / 2);
                bins[i] = std::clamp(bin, 0, kBins - 1);
              }
              // Separate tallies, so that consecutive rows in one bin do not wait on each other.
              std::int64_t tallies[4][kBins] = {};
              for (Index i = 0; i < padded; i += 4) {
                for (int k = 0; k < 4; ++k) tallies[k][bins[i + k]] += cells[i + k];
              }
              out(j, 0) = 0;
              for (int bin = 0; bin < kBins && unit > 0; ++bin) {
                std::int64_t both = 0;
                for (const auto& tally : tallies) both += tally[bin];
                const std::int64_t weight = both & (kHigh - 1);
                const double sum = (both - weight) / kHigh * residual_unit;
                if (weight > 0) out(j, 0) += square(sum) / (weight * weight_unit);
              }
            }
          }};
}

Scorer sketch_scorer(const Query& query, const Block& block) {
  require(query.vectors.cols() == 1, "malformed sketch query");
  block.reserve_coarse();
  return {kSketchWords + 1, [&block, vector = CoarseVectors(query.vectors)](
                                Index panel, Scratch& scratch, Eigen::Ref<Matrix> out) {
            const CoarseView columns = block.coarse(panel, scratch);
            coarse_cross(columns, block.cache().panels[panel].units, vector, out.rightCols(1));
            // Bit b is the sign of the sum of every 128th row from b. Two columns at angle a
            // disagree in a share a / pi of the bits.
            constexpr Index kBits = 32 * kSketchWords;
            const Index rows = block.columns().rows();
            for (Index j = 0; j < columns.cols(); ++j) {
              const std::int16_t* x = columns.col(j).data();
              std::int32_t sums[kBits] = {};
              for (Index start = 0; start < rows; start += kBits) {
                const Index count = std::min(kBits, rows - start);
                for (Index b = 0; b < count; ++b) sums[b] += x[start + b];
              }
              for (Index b = rows; b < kBits; ++b) sums[b] = x[b % rows] - x[(7 * b + 1) % rows];
              for (Index word = 0; word < kSketchWords; ++word) {
                std::uint32_t bits = 0;
                for (int b = 0; b < 32; ++b) bits |= std::uint32_t{sums[32 * word + b] > 0} << b;
                out(j, word) = bits;
              }
            }
          }};
}

}  // namespace singleindex
