#include "singleindex/columns/logarithm.hpp"

#include <cmath>
#include <set>

#include "singleindex/columns/standardize.hpp"

namespace singleindex {
namespace {

constexpr double kSkewed = 1, kSymmetric = 0.4;
// A line in a few values is as good as any curve.
constexpr Index kFewestValues = 5;
// The least argument that is tried, in standard deviations: from a slight bend to a sharp one.
constexpr double kFloors[] = {3, 1, 0.3, 0.1, 0.03};

Scaling moments(const VectorView& values) {
  return find_scaling(values, Vector::Ones(values.size()), Outliers::kAsMeasured, 0);
}

}  // namespace

Vector Logarithm::evaluate(const VectorView& x, int derivative) const {
  const Eigen::ArrayXd argument = sign * x.array() + shift;
  const Eigen::ArrayXd inside = (argument < floor).select(floor, argument);
  if (derivative == 1) return inside.inverse();
  return sign * (inside.log() + (argument - inside) / floor);
}

std::optional<Logarithm> find_logarithm(const VectorView& values) {
  const Scaling raw = moments(values);
  if (!(std::abs(raw.skewness) > kSkewed)) return {};
  const double sign = std::copysign(1.0, raw.skewness);
  std::set<double> lowest;
  for (const double value : values) {
    if (std::isnan(value)) continue;
    if (length(lowest) == kFewestValues && sign * value >= *lowest.rbegin()) continue;
    lowest.insert(sign * value);
    if (length(lowest) > kFewestValues) lowest.erase(std::prev(lowest.end()));
  }
  if (length(lowest) < kFewestValues) return {};
  // A sharper bend would lie where there are no data.
  const double least = *lowest.begin(), gap = *std::next(lowest.begin()) - least;

  Logarithm found{sign, 0, least};
  if (least > 0 && std::abs(moments(found.evaluate(values)).skewness) < kSymmetric) return found;
  for (const double deviations : kFloors) {
    const double floor = std::max(deviations * raw.scale, gap);
    found = {sign, floor - least, floor};
    if (sign * moments(found.evaluate(values)).skewness < kSymmetric) break;
  }
  return found;
}

}  // namespace singleindex
