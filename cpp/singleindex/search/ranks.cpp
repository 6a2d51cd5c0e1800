#include "singleindex/search/ranks.hpp"

#include <cmath>
#include <utility>

#include "singleindex/columns/standardize.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

double credit(double share, double k) { return k == 0 ? share : -std::log1p(-k * share) / k; }

}  // namespace

TieCorrection::TieCorrection(const Problem& problem, const Vector& y)
    : rows_(problem.family->effective_rows()) {
  const Dependence& dependence = *problem.dependence;
  const bool copied = !dependence.independent() && dependence.roughness(y) <= kExactFit;
  if (copied) rows_ = std::min<double>(rows_, dependence.units(y.size()));
  Vector ordered = y;
  std::sort(ordered.begin(), ordered.end());
  double entropy = 0;
  for (Index first = 0, end = 0; first < y.size(); first = end) {
    while (end < y.size() && ordered[end] == ordered[first]) ++end;
    const double share = static_cast<double>(end - first) / y.size();
    entropy -= share * std::log(share);
  }
  // By bisection: the credit of an exact fit rises with k, from zero to infinity.
  double low = -square(y.size()), high = 1;
  while (high - low > kExactFit * std::max(-low, 1.0)) {
    const double middle = (low + high) / 2;
    (credit(1, middle) < 2 * entropy ? low : high) = middle;
  }
  k_ = low;
}

double TieCorrection::operator()(double gain) const {
  return gain > 0 && k_ < 1 ? rows_ * credit(-std::expm1(-gain / rows_), k_) : gain;
}

Vector standardized(Vector values, const Vector& weights) {
  find_scaling(values, weights, Outliers::kAsMeasured, 0).apply(values);
  return values;
}

Vector normal_scores(const Vector& values, const Vector& weights) {
  require(values.size() == weights.size(), "there must be one weight for each value");
  std::vector<std::pair<double, Index>> order(values.size());
  for (Index i = 0; i < values.size(); ++i) order[i] = {values[i], i};
  std::sort(order.begin(), order.end(), [](auto a, auto b) { return a.first < b.first; });
  const double total = weights.sum();
  Vector scores(values.size());
  double below = 0, size = kInfinity;
  for (Index first = 0, end = 0; first < values.size(); first = end) {
    double tied = 0;
    for (; end < values.size() && order[end].first == order[first].first; ++end) {
      tied += weights[order[end].second];
    }
    const double share = (below + tied / 2) / total;
    size = normal_quantile_above(std::max(std::min(share, 1 - share), kExactFit), size);
    for (Index k = first; k < end; ++k) scores[order[k].second] = share < 0.5 ? -size : size;
    below += tied;
  }
  return standardized(std::move(scores), weights);
}

bool is_normal(const Vector& values) {
  const Eigen::ArrayXd z = standardized(values, Vector::Ones(values.size()));
  return z.size() * (square(z.cube().mean()) / 6 + square(z.square().square().mean() - 3) / 24) <
         tuning::kNormalShape;
}

}  // namespace singleindex
