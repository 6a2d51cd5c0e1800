#include "singleindex/pass/scorer.hpp"

#include <cmath>
#include <utility>

namespace singleindex {
namespace {

using SharedVectors = std::shared_ptr<const Vectors>;

// The parts side by side.
template <class... Parts>
SharedVectors vectors_for(const Block& block, bool precise, const Parts&... parts) {
  require_rows(block, {parts.rows()...});
  Matrix all(block.columns().rows(), (parts.cols() + ...));
  Index first = 0;
  ((all.middleCols(std::exchange(first, first + parts.cols()), parts.cols()) = parts), ...);
  return std::make_shared<Vectors>(std::move(all), block.columns(), precise);
}

template <class Score>
Scorer on_panels(const Block& block, Index lists, Score score) {
  block.reserve();
  return {lists, [&block, score](Index panel, Scratch& scratch, Eigen::Ref<Matrix> out) {
            score(block.panel(panel, scratch), out);
          }};
}

bool is_multiple(const VectorView& values, const Vector& weights) {
  return values.size() == weights.size() && values.isApprox(values.mean() * weights);
}

Eigen::ArrayXd whitened(const WhitenedVariance& variance, const Measures& known) {
  const auto within = known.within.array();
  // An absorbed column scores nothing. Whitening has little effect on what is within levels.
  const auto whole = variance.base + variance.slope * known.roughness.array();
  return (within == 1).select(whole, (within > kAbsorbed).select(within, kInfinity));
}

}  // namespace

Scorer make_scorer(const ProductQuery& query, const Block& block) {
  const SharedVectors v = vectors_for(block, query.every_column, query.vectors);
  return on_panels(block, query.vectors.cols(),
                   [&query, v](const Panel& x, Eigen::Ref<Matrix> out) {
                     out = whitened(query.variance, x.known).rsqrt().matrix().asDiagonal() *
                           (x.products(*v).cwiseAbs() + x.errors(*v));
                   });
}

Scorer make_scorer(const TangentQuery& query, const Block& block) {
  // A multiple of the weights, as the constant gives, has no product with a centred column.
  Indices telling;
  for (Index k = 0; k < query.projections.cols(); ++k) {
    if (!is_multiple(query.projections.col(k), block.weights())) telling.push_back(k);
  }
  const SharedVectors v =
      vectors_for(block, false, query.scores, query.projections(Eigen::placeholders::all, telling));
  const SharedVectors slopes = vectors_for(block, false, query.squared_slopes);
  // Under a straight link these are a multiple of the weights, and x has variance 1 under those.
  const double total = query.squared_slopes.sum();
  const bool straight = is_multiple(query.squared_slopes, block.weights());
  return on_panels(block, 1, [=, &query](const Panel& x, Eigen::Ref<Matrix> out) {
    const Matrix first =
        x.products(*v, query.as_measured ? Outliers::kAsMeasured : Outliers::kWinsorized);
    Eigen::ArrayXd whole = whitened(query.variance, x.known);
    if (straight) {
      whole *= total;
    } else {
      whole *= x.square_products(*slopes).array();
    }
    // Whitening leaves an isolated cell as it would leave white noise.
    if (query.as_measured) {
      whole += (query.variance.base + query.variance.slope) * x.outlier_squares(*slopes).array();
    }
    const Eigen::ArrayXd inside = first.rightCols(first.cols() - 1).rowwise().squaredNorm();
    const double resolution = std::max(x.resolution(), query.variance.resolution);
    const Eigen::ArrayXd outside = (whole - inside).max(resolution * whole);
    out.col(0) = (whole > 0).select(first.col(0).array().square() / outside, 0);
  });
}

Scorer make_scorer(const QuadraticQuery& query, const Block& block) {
  const Index models = query.residuals.cols();
  // A model without variables has no index.
  const Index indexed = query.residuals_by_index.isZero(0) ? 0 : models;
  require(query.residuals_by_index.cols() == models, "each model needs both of its vectors");
  const SharedVectors both =
      vectors_for(block, false, query.residuals, query.residuals_by_index.leftCols(indexed));
  const SharedVectors residuals = vectors_for(block, false, query.residuals);
  return on_panels(block, models, [=, &query](const Panel& x, Eigen::Ref<Matrix> out) {
    const Matrix first = x.products(*both);
    const Matrix bends = x.bend_products(*residuals, first.leftCols(models));
    const Eigen::ArrayXd per_bend = x.known.per_bend_variance();
    const Eigen::ArrayXd per_variance = whitened(query.variance, x.known).inverse();
    out = first.leftCols(models).cwiseAbs2() + per_bend.matrix().asDiagonal() * bends.cwiseAbs2();
    out.leftCols(indexed) += first.rightCols(indexed).cwiseAbs2();
    out.array().colwise() *= per_variance;
  });
}

Scorer make_scorer(const ParabolaQuery& query, const Block& block) {
  const SharedVectors v = vectors_for(block, true, query.scores, query.projections);
  const Eigen::RowVectorXd sums = v->values.colwise().sum();
  const double rows = query.scores.size();
  return on_panels(block, 3, [=](const Panel& x, Eigen::Ref<Matrix> out) {
    const Matrix lines = x.products(*v);
    Matrix bends = x.bend_products(*v, lines);
    bends.rowwise() -= sums;
    const Eigen::ArrayXd per_bend = x.known.per_bend_variance();
    out.setZero();
    for (Index j = 0; j < x.cols(); ++j) {
      const auto line = lines.row(j).tail(sums.size() - 1);
      const auto bend = bends.row(j).tail(sums.size() - 1);
      const double own = rows - line.squaredNorm(), shared = -line.dot(bend);
      if (x.known.scalings[j].constant() || !(own > x.resolution() * rows)) continue;
      out(j, 0) = square(lines(j, 0)) / own;
      out(j, 2) = 1;
      const double whole = rows / per_bend[j],
                   left = whole - bend.squaredNorm() - square(shared) / own;
      if (!(left > x.resolution() * whole)) continue;
      out(j, 1) = square(bends(j, 0) - shared / own * lines(j, 0)) / left;
      out(j, 2) = 2;
    }
  });
}

Scorer make_scorer(const LeverageQuery&, const Block& block) {
  block.reserve();
  return {1, [&block](Index panel, Scratch& scratch, Eigen::Ref<Matrix> out) {
            const PanelCache& known = block.cache().panels[panel];
            if (!known.complete) block.panel(panel, scratch);
            for (Index j = 0; j < out.rows(); ++j) out(j, 0) = known.scalings[j].leverage;
          }};
}

Scorer make_scorer(const BinQuery& query, const Block& block) {
  const bool usual = query.weights.size() == 0;
  const SharedVectors residual = vectors_for(block, false, query.residual);
  const SharedVectors weights = vectors_for(block, false, usual ? block.weights() : query.weights);
  return on_panels(block, 1, [=](const Panel& x, Eigen::Ref<Matrix> out) {
    out = x.between_bins(*residual, *weights, usual);
  });
}

Scorer make_scorer(const SketchQuery& query, const Block& block) {
  const SharedVectors v = vectors_for(block, false, query.vector);
  return on_panels(block, kSketchWords + 1, [v](const Panel& x, Eigen::Ref<Matrix> out) {
    out.setZero();
    if (x.sketch(out.leftCols(kSketchWords))) out.rightCols(1) = x.products(*v);
  });
}

}  // namespace singleindex
