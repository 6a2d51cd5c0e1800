#include "singleindex/model/ends.hpp"

#include <algorithm>
#include <cmath>

namespace singleindex {
namespace {

// A slope is followed for this many times the span that supports it, and further in a heavy tail.
constexpr double kReach = 3;
// The outer rows' own slope must be within this factor of the link's.
constexpr double kAgreement = 3;
// Rounding must not put the outermost row beyond the hold, where its slope would count as zero.
constexpr double kEdgeMargin = 1e-7;

struct Line {
  double slope, error;  // The error is robust.
};

Line line_through(const Eigen::ArrayXd& z, const Eigen::ArrayXd& y, const Eigen::ArrayXd& weights) {
  const double total = weights.sum();
  const Eigen::ArrayXd x = z - (weights * z).sum() / total;
  const double spread = (weights * x.square()).sum(), own = (weights * x * y).sum() / spread;
  const Eigen::ArrayXd free = 1 - weights * (1 / total + x.square() / spread);
  const Eigen::ArrayXd misses = y - (weights * y).sum() / total - own * x;
  const double error = (weights * x * misses / free.max(kExactFit)).matrix().norm() / spread;
  return {own, error};
}

// Under a log link the slope compounds, so a mean may only double: past the rows, or past all y.
constexpr double kMostGrowth = 2;

// The gamma loss charges little for too large a mean, so a line can overshoot far rows vastly.
Interval followed_range(const Family& family, const Vector& z, const Vector& eta) {
  const Interval all{z.minCoeff(), z.maxCoeff()};
  if (family.traits().variance_power == 0) return all;
  const Eigen::ArrayXd excess = family.mean(eta, 0) / family.response().maxCoeff();
  if (!(excess <= kMostGrowth).any()) return all;
  return {(excess <= kMostGrowth).select(z.array(), all.upper).minCoeff(),
          (excess <= kMostGrowth).select(z.array(), all.lower).maxCoeff()};
}

}  // namespace

Link with_tangent_ends(Link link, const Vector& z) {
  link.joins = {std::max(z.minCoeff(), link.joins.lower), std::min(z.maxCoeff(), link.joins.upper)};
  return link;
}

Link with_held_ends(Link link, const Problem& problem, const Vector& z, const Vector& eta,
                    double margin) {
  const Interval seen = followed_range(*problem.family, z, eta);
  // A line claims one slope for all rows, and a curve only for its tail.
  const Interval inner = central_range(z, link.degree() <= 1 ? 0.5 : 0.1);
  const WorkingProblem working(problem, eta);
  const Vector curve = link.evaluate(z), y = curve + working.residual;
  const double range = curve.maxCoeff() - curve.minCoeff();
  const auto end = [&](double edge, double inside, double outward) {
    const Eigen::ArrayXd weights =
        (outward * (z.array() - inside) >= 0).select(working.root.array().square(), 0);
    const Line own = line_through(z, y, weights);
    const double slope = link.evaluate(Vector::Constant(1, edge), 1)[0], ratio = own.slope / slope;
    double reach = 0;
    if (ratio > 1 / kAgreement && ratio < kAgreement && std::abs(own.slope) > 2 * own.error) {
      const double typical = (weights * (z.array() - inside)).sum() / weights.sum();
      reach = kReach * std::abs(edge - inside) * std::sqrt(std::abs((edge - inside) / typical));
    }
    if (problem.family->traits().variance_power > 0 && outward * slope > 0)
      reach = std::min(reach, std::log(kMostGrowth) / std::abs(slope));
    if (!(outward * (z.array() - edge) > 0).any()) reach += margin;
    // A curve's last slope rests on a few rows. It may add at most half the curve's range.
    if (link.degree() > 1) reach = std::min(reach, range / (2 * std::abs(slope)));
    return edge + outward * std::max(reach, kEdgeMargin * seen.width());
  };
  link = with_tangent_ends(link, z);
  link.held = {std::clamp(end(seen.lower, inner.lower, -1), link.held.lower, link.held.upper),
               std::clamp(end(seen.upper, inner.upper, 1), link.held.lower, link.held.upper)};
  link.joins = {std::clamp(link.joins.lower, link.held.lower, link.held.upper),
                std::clamp(link.joins.upper, link.held.lower, link.held.upper)};
  return link;
}

Link cap_predictor(const Problem& problem, const Model& model) {
  Link link = model.last().link;
  if (!std::isfinite(problem.family->predictor_bound())) return link;
  constexpr Index kPoints = 2048;
  const Eigen::ArrayXd rows = model.last().z, fitted = link.evaluate(model.last().z);
  const Vector rest = model.eta - fitted.matrix();
  const double bound = problem.family->predictor_bound() + rest.lpNorm<Eigen::Infinity>();
  const Interval far = Interval{rows.minCoeff(), rows.maxCoeff()}.widened(kReach);
  const Vector z = Vector::LinSpaced(kPoints, std::max(link.held.lower, far.lower),
                                     std::min(link.held.upper, far.upper));
  const Vector values = link.evaluate(z);
  const auto is_past = [&](Index k) {
    return std::min(values[k], values[k + 1]) > bound ||
           std::max(values[k], values[k + 1]) < -bound;
  };
  Index first = 0, last = kPoints - 1;
  while (first < last && is_past(first)) ++first;
  while (first < last && is_past(last - 1)) --last;
  // A steep link can dip to a row between two points of the grid.
  const auto within = fitted.abs() <= bound;
  const Interval kept{within.select(rows.min(z[first]), z[first]).minCoeff(),
                      within.select(rows.max(z[last]), z[last]).maxCoeff()};
  // Both joins may lie on one side of the part that is left, which then is a tangent.
  link.held = {std::clamp(kept.lower, link.held.lower, link.joins.upper),
               std::clamp(kept.upper, link.joins.lower, link.held.upper)};
  link.joins = {std::max(link.joins.lower, link.held.lower),
                std::min(link.joins.upper, link.held.upper)};
  return link;
}

}  // namespace singleindex
