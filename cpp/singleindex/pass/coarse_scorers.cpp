#include <algorithm>
#include <cmath>
#include <utility>

#include "singleindex/pass/scorer.hpp"

namespace singleindex {
namespace {

// Below these shares, a coarse difference of squares is rounding error.
constexpr double kResolvedSquare = 1e-3;
constexpr double kResolvedDirection = 1e-4;

Matrix products_with_squares(const CoarseView& columns, const PanelCache& known,
                             const CoarseVectors& vectors, Scratch& scratch) {
  if (std::exchange(scratch.squares_of, &known) != &known) {
    scratch.squares.resize(columns.rows(), columns.cols());
    scratch.square_units.resize(columns.cols());
    for (Index j = 0; j < columns.cols(); ++j) {
      const double unit = known.units[j];
      const double peak = unit > 0 ? known.scalings[j].peak / unit : 0;
      scratch.square_units[j] = square(unit) * coarse_squares(columns.col(j).data(), columns.rows(),
                                                              peak, &scratch.squares(0, j));
    }
  }
  Matrix products(columns.cols(), vectors.units.size());
  coarse_cross(scratch.squares, scratch.square_units, vectors, products);
  return products;
}

Matrix products(const CoarseView& columns, const PanelCache& known, const CoarseVectors& vectors) {
  Matrix out(columns.cols(), vectors.units.size());
  coarse_cross(columns, known.units, vectors, out);
  return out;
}

Eigen::ArrayXd whitened(const WhitenedVariance& variance, const PanelCache& known) {
  const auto within = known.within.array();
  // An absorbed column scores nothing. Whitening has little effect on what is within levels.
  const auto whole = variance.base + variance.slope * known.roughness.array();
  return (within == 1).select(whole, (within > kAbsorbed).select(within, kInfinity));
}

Matrix side_by_side(const MatrixView& left, const MatrixView& right) {
  Matrix both(left.rows(), left.cols() + right.cols());
  both << left, right;
  return both;
}

}  // namespace

Scorer make_scorer(const ProductQuery& query, const Block& block) {
  require_rows(block, {query.vectors.rows()});
  block.reserve_coarse();
  const double slack = coarse_error(query.vectors.rows()) * square(kCoarseNorm);
  return {query.vectors.cols(), [&, slack, vectors = CoarseVectors(query.vectors)](
                                    Index panel, Scratch& scratch, Eigen::Ref<Matrix> out) {
            const CoarseView columns = block.coarse(panel, scratch);
            const PanelCache& known = block.cache().panels[panel];
            coarse_cross(columns, known.units, vectors, out);
            const Eigen::ArrayXd per_deviation = whitened(query.variance, known).rsqrt();
            for (Index k = 0; k < out.cols(); ++k) {
              out.col(k) = per_deviation * (out.col(k).array().abs() +
                                            slack * vectors.units[k] * known.units.array());
            }
          }};
}

Scorer make_scorer(const TangentQuery& query, const Block& block) {
  require_rows(block, {query.scores.size(), query.squared_slopes.size(), query.projections.rows()});
  block.reserve_coarse();
  Matrix exact = side_by_side(query.scores, query.projections);
  CoarseVectors coarse(exact);
  // Under a straight link this is a multiple of the weights, and x has variance 1 under those.
  const double total = query.squared_slopes.sum();
  const bool straight = query.squared_slopes.isApprox(total / exact.rows() * block.weights());
  return {1, [&, total, straight, linear = std::move(exact), with_x = std::move(coarse),
              with_square = CoarseVectors(query.squared_slopes)](Index panel, Scratch& scratch,
                                                                 Eigen::Ref<Matrix> out) {
            const CoarseView columns = block.coarse(panel, scratch);
            const PanelCache& known = block.cache().panels[panel];
            Matrix first = products(columns, known, with_x);
            Eigen::ArrayXd whole = Eigen::ArrayXd::Constant(out.rows(), total);
            if (!straight) whole = products_with_squares(columns, known, with_square, scratch);
            whole *= whitened(query.variance, known);
            if (query.as_measured) {
              // Whitening leaves an isolated cell as it would leave white noise.
              for (const Outlier& cell : block.outliers(panel, scratch)) {
                first.row(cell.column) += (cell.measured - cell.winsorized) * linear.row(cell.row);
                whole[cell.column] += (square(cell.measured) - square(cell.winsorized)) *
                                      query.squared_slopes[cell.row] *
                                      (query.variance.base + query.variance.slope);
              }
            }
            const Eigen::ArrayXd inside = first.rightCols(first.cols() - 1).rowwise().squaredNorm();
            const Eigen::ArrayXd outside = (whole - inside).max(kResolvedDirection * whole);
            out.col(0) = (whole > 0).select(first.col(0).array().square() / outside, 0);
          }};
}

Scorer make_scorer(const QuadraticQuery& query, const Block& block) {
  const Index models = query.residuals.cols();
  require_rows(block, {query.residuals.rows(), query.residuals_by_index.rows()});
  require(query.residuals_by_index.cols() == models, "each model needs both of its vectors");
  block.reserve_coarse();
  return {models, [&, models,
                   with_x = CoarseVectors(side_by_side(query.residuals, query.residuals_by_index)),
                   with_square = CoarseVectors(query.residuals)](Index panel, Scratch& scratch,
                                                                 Eigen::Ref<Matrix> out) {
            const CoarseView columns = block.coarse(panel, scratch);
            const PanelCache& known = block.cache().panels[panel];
            const Matrix first = products(columns, known, with_x);
            const Matrix second = products_with_squares(columns, known, with_square, scratch);
            const Eigen::ArrayXd per_variance = whitened(query.variance, known).inverse();
            const Eigen::ArrayXd per_square = known.square_variance.unaryExpr(
                [](double value) { return value > kResolvedSquare ? 1 / value : 0; });
            for (Index model = 0; model < models; ++model) {
              const auto level = first.col(model).array();
              const auto bend = second.col(model).array() - known.skewness.array() * level;
              out.col(model) = per_variance * (level.square() + bend.square() * per_square +
                                               first.col(models + model).array().square());
            }
          }};
}

Scorer make_scorer(const LeverageQuery&, const Block& block) {
  block.reserve_coarse();
  return {1, [&block](Index panel, Scratch& scratch, Eigen::Ref<Matrix> out) {
            const PanelCache& known = block.cache().panels[panel];
            if (known.units.size() == 0) block.coarse(panel, scratch);
            for (Index j = 0; j < out.rows(); ++j) out(j, 0) = known.scalings[j].leverage;
          }};
}

Scorer make_scorer(const BinQuery& query, const Block& block) {
  require_rows(block, {query.residual.size()});
  block.reserve_coarse();
  constexpr int kBins = 10;
  constexpr float kBinsPerDeviation = 2.5F;
  // A row's weight and residual share one integer, so that one addition sums both.
  constexpr std::int64_t kHigh = std::int64_t{1} << 32;
  const Index rows = query.residual.size();
  const double weight_unit = rows / 1e9;
  const double residual_unit = std::max(query.residual.lpNorm<1>(), 1e-280) / 1e9;
  std::vector<std::int64_t> cells(padded_rows(rows));
  for (Index i = 0; i < rows; ++i) {
    cells[i] = std::llround(query.residual[i] / residual_unit) * kHigh +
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
              double squares = 0;
              for (int bin = 0; bin < kBins; ++bin) {
                std::int64_t both = 0;
                for (const auto& tally : tallies) both += tally[bin];
                // An empty bin has a sum of zero.
                const auto weight = static_cast<std::int32_t>(both & (kHigh - 1));
                squares += square(static_cast<std::int32_t>(both >> 32)) / std::max(weight, 1);
              }
              out(j, 0) = unit > 0 ? squares * square(residual_unit) / weight_unit : 0;
            }
          }};
}

Scorer make_scorer(const SketchQuery& query, const Block& block) {
  require_rows(block, {query.vector.size()});
  block.reserve_coarse();
  return {kSketchWords + 1, [&block, vector = CoarseVectors(query.vector)](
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
