#include "singleindex/columns/standardize.hpp"

#include <algorithm>
#include <cmath>

namespace singleindex {
namespace {

// Quantiles are dear, and a column that stays within this many deviations has no wild cell.
constexpr double kSuspectPeak = 5;

// Values that differ by only a few roundings (0.3 and 0.1 + 0.2) are one value.
constexpr double kRounding = 8 * std::numeric_limits<double>::epsilon();

struct Summary {
  double lowest, highest, sum;
};

// One sweep, with enough independent lanes to hide the latency of each operation.
Summary summarize(const VectorView& values, const Vector& weights) {
  using Lanes = Eigen::Array<double, 16, 1>;
  Lanes lowest = Lanes::Constant(kInfinity), highest = -lowest, sum = Lanes::Zero();
  Index i = 0;
  for (; i + sum.size() <= values.size(); i += sum.size()) {
    const Lanes x = Lanes::Map(values.data() + i);
    lowest = lowest.min(x);
    highest = highest.max(x);
    sum += x * Lanes::Map(weights.data() + i);
  }
  Summary all{lowest.minCoeff(), highest.maxCoeff(), sum.sum()};
  for (; i < values.size(); ++i) {
    all = {std::min(all.lowest, values[i]), std::max(all.highest, values[i]),
           all.sum + values[i] * weights[i]};
  }
  return all;
}

Scaling measure(const VectorView& values, const Vector& weights, Index column) {
  const auto [lowest, highest, sum] = summarize(values, weights);
  const double range = highest - lowest;
  if (!std::isfinite(sum) || !std::isfinite(range)) throw NonFiniteColumn(column);
  Scaling scaling;
  scaling.center = lowest;
  if (range <= kRounding * std::abs(lowest) || range < 1e-290) return scaling;

  // Centred before squaring, for large offsets; in units of the range, against overflow.
  scaling.center = sum / values.size();
  const auto deviations = (values.array() - scaling.center) * (1 / range);
  scaling.scale = range * std::sqrt((deviations.square() * weights.array()).mean());
  if (!scaling.constant()) {
    scaling.peak = std::max(highest - scaling.center, scaling.center - lowest) / scaling.scale;
  }
  return scaling;
}

// In a column that mostly holds one value, such as a rare marker, the rare cells are the signal.
bool mostly_one_value(const VectorView& values) {
  const Index n = values.size();
  for (Index probe = 0; probe < 8; ++probe) {
    if (2 * (values.array() == values[probe * n / 8]).count() > n) return true;
  }
  return false;
}

}  // namespace

void Scaling::apply(Eigen::Ref<Vector> values) const {
  if (std::isfinite(limits.lower)) values = values.cwiseMax(limits.lower).cwiseMin(limits.upper);
  values = (values.array() - center) * (constant() ? 0 : 1 / scale);
}

Scaling standardize(Eigen::Ref<Vector> values, const Vector& weights, WildCells wild,
                    Index column) {
  Scaling scaling = measure(values, weights, column);
  if (wild == WildCells::kLimit && scaling.peak > kSuspectPeak && !mostly_one_value(values)) {
    const Interval limits = fences(values);
    if (limits.width() > 0) {
      values = values.cwiseMax(limits.lower).cwiseMin(limits.upper);
      scaling = measure(values, weights, column);
      scaling.limits = limits;
    }
  }
  scaling.apply(values);
  return scaling;
}

}  // namespace singleindex
