#include "singleindex/fit/refine.hpp"

#include <algorithm>
#include <cmath>

namespace singleindex {
namespace {

constexpr int kMaxRounds = 6;
constexpr int kMaxSteps = 100;
// An odd or even link gains only from every second degree.
constexpr Index kDegreesPastBest = 3;
constexpr double kShapeTolerance = 1e-2;

std::vector<Tails> tails_to_try(const Vector& z, const RefineOptions& options) {
  if (options.polynomial_tails) return {Tails::kPolynomial};
  const Interval tame = fences(z);
  if (z.minCoeff() >= tame.lower && z.maxCoeff() <= tame.upper) {
    return {Tails::kPolynomial, Tails::kLinear};
  }
  return {Tails::kPolynomial, Tails::kLinear, Tails::kFenced};
}

// BIC on leave-one-out errors. In-sample errors would reward a polynomial for bending to one far
// row. Leaving out already charges 2 a parameter, which comes off BIC's log n.
Shape choose_shape(Problem problem, const LinkFit& current, const RefineOptions& options) {
  problem.tolerance = kShapeTolerance;
  const double price = std::max(std::log(problem.effective_rows) - 2, 1.0);
  Shape best = current.shape;
  double least = kInfinity;
  for (const Tails tails : tails_to_try(current.z, options)) {
    double least_here = kInfinity;
    Index last = std::max(options.start_degree, current.shape.degree);
    for (Index degree = options.lowest_degree; degree <= std::min(last, options.highest_degree);
         ++degree) {
      const Shape shape{degree, tails, options.only_degrees};
      const LinkFit fit = fit_link(problem, current.z, shape, current.eta);
      const double value = problem.misfit(left_out_deviance(problem, fit)) + price * degree;
      if (value < least_here) {
        least_here = value;
        last = std::max(last, degree + kDegreesPastBest);
      }
      if (value < least - 1e-6) {
        least = value;
        best = shape;
      }
    }
  }
  return best;
}

// Returns whether the threshold moved by enough to matter.
bool update_threshold(Problem& problem, const LinkFit& fit, const HuberRule& rule) {
  if (rule.multiple == 0) return false;
  const Vector residuals = problem.response - fit.eta;
  const Vector sizes = residuals.cwiseAbs();
  // The floor serves responses that are mostly fitted exactly, such as mostly zeros.
  const double threshold =
      std::max({rule.multiple * quantile(sizes, rule.quantile), 0.05 * sizes.mean(), 1e-9});
  const double previous = problem.loss.threshold;
  problem.loss = Loss::huber(residuals, threshold);
  return std::min(threshold, previous) < sizes.maxCoeff() &&
         std::abs(threshold - previous) > 0.1 * threshold;
}

}  // namespace

RefinedFit refine(Problem problem, const MatrixView& x, const Vector& theta,
                  const RefineOptions& options) {
  require(1 <= options.lowest_degree && options.lowest_degree <= options.highest_degree,
          "the range of degrees is empty");
  const Shape start{std::clamp(options.start_degree, options.lowest_degree, options.highest_degree),
                    options.polynomial_tails ? Tails::kPolynomial : Tails::kFenced,
                    options.only_degrees};
  IndexFit fit = fit_at(problem, x, theta, start, Vector::Zero(problem.rows()));
  for (int round = 0; round < kMaxRounds; ++round) {
    const bool rescaled = update_threshold(problem, fit, options.huber);
    const Shape shape = x.cols() > 0 ? choose_shape(problem, fit, options) : fit.shape;
    const bool same = shape.degree == fit.shape.degree && shape.tails == fit.shape.tails;
    if (round > 0 && same && !rescaled) break;
    fit = fit_at(problem, x, fit.theta, shape, fit.eta);
    if (options.move_index) fit = descend(problem, x, std::move(fit), kMaxSteps);
  }
  if (!options.polynomial_tails) {
    fit.link = with_safe_ends(fit.link, fit.z);
    fit.link = short_of_certainty(problem, fit);
  }
  return {std::move(fit), problem.loss};
}

RefinedFit with_degree(Problem problem, const RefinedFit& fit, Index degree) {
  problem.loss = fit.loss;
  // Where a probability is near 0 or 1 the data do not pin down a polynomial's tail at all.
  const bool saturates =
      fit.loss.kind == Loss::Kind::kLogistic && fit.shape.tails == Tails::kPolynomial;
  LinkFit other =
      fit_link(problem, fit.z, {degree, saturates ? Tails::kLinear : fit.shape.tails}, fit.eta);
  // Not held short of certainty: intervals come from this link, and must reach any true odds.
  if (std::isfinite(fit.link.held.width())) other.link = with_safe_ends(other.link, fit.z);
  return {{std::move(other), fit.theta, fit.converged}, fit.loss};
}

}  // namespace singleindex
