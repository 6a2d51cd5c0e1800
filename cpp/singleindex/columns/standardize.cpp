#include "singleindex/columns/standardize.hpp"

#include <algorithm>
#include <cmath>
#include <optional>

namespace singleindex {
namespace {

// Quantiles are dear, and a column that stays within this many deviations has no outlier.
constexpr double kSuspectPeak = 5;

// Values that differ by only a few roundings (0.3 and 0.1 + 0.2) are one value.
constexpr double kRounding = 8 * std::numeric_limits<double>::epsilon();

// Sweeps keep enough independent lanes to hide the latency of each operation.
using Lanes = Eigen::Array<double, 8, 1>;
constexpr Index kLanes = Lanes::SizeAtCompileTime;

// Calls add(values, weights) on a column, lane by lane. The end is padded with weight zero.
template <class Add>
void sweep(const VectorView& values, const VectorView& weights, Add add) {
  const Index rest = values.size() % kLanes, whole = values.size() - rest;
  for (Index i = 0; i < whole; i += kLanes) {
    add(Lanes::Map(values.data() + i), Lanes::Map(weights.data() + i));
  }
  if (rest == 0) return;
  Lanes x = Lanes::Constant(values[0]), w = Lanes::Zero();
  for (Index k = 0; k < rest; ++k) {
    x[k] = values[whole + k];
    w[k] = weights[whole + k];
  }
  add(x, w);
}

// The weights sum to n. Nothing comes back if the values have gaps.
std::optional<Scaling> measure_complete(const VectorView& values, const VectorView& weights,
                                        double n, Index column) {
  Lanes lows = Lanes::Constant(kInfinity), highs = -lows, sums = Lanes::Zero();
  sweep(values, weights, [&](const Lanes& x, const Lanes& w) {
    lows = lows.min(x);
    highs = highs.max(x);
    sums += x * w;
  });
  const double lowest = lows.minCoeff(), highest = highs.maxCoeff(), sum = sums.sum();
  const double range = highest - lowest;
  if (std::isnan(sum) && std::any_of(values.begin(), values.end(), [](double x) { return x != x; }))
    return {};
  if (!std::isfinite(sum) || !std::isfinite(range)) throw NonFiniteColumn(column);
  Scaling scaling;
  scaling.center = lowest;
  if (range <= kRounding * std::abs(lowest) || range < 1e-290) return scaling;

  // Centred before squaring, for large offsets; in units of the range, against overflow.
  const double center = scaling.center = sum / n, per_range = 1 / range;
  Lanes second = Lanes::Zero(), third = second, fourth = second;
  sweep(values, weights, [&](const Lanes& x, const Lanes& w) {
    const Lanes deviation = (x - center) * per_range, squared = deviation.square();
    const Lanes weighted = squared * w;
    second += weighted;
    third += weighted * deviation;
    fourth += weighted * squared;
  });
  const double variance = second.sum() / n, deviation = std::sqrt(variance);
  scaling.scale = range * deviation;
  if (scaling.constant()) return scaling;
  scaling.peak = std::max(highest - center, center - lowest) / scaling.scale;
  scaling.leverage = square(scaling.peak) / n;
  scaling.skewness = third.sum() / (n * variance * deviation);
  scaling.kurtosis = fourth.sum() / (n * variance * variance);
  return scaling;
}

void fill(Eigen::Ref<Vector> values, double with) {
  double* cells = values.data();
  for (Index i = 0; i < values.size(); ++i) cells[i] = cells[i] == cells[i] ? cells[i] : with;
}

// Scaled as it is with its gaps at the mean, so that every column of a pass has the same norm.
// `gaps` counts them, and is called only if there are any.
template <class CountGaps>
Scaling measure(const VectorView& values, const VectorView& weights, double n, Index column,
                CountGaps gaps) {
  if (const auto complete = measure_complete(values, weights, n, column)) return *complete;
  Lanes sums = Lanes::Zero(), totals = sums;
  sweep(values, weights, [&](const Lanes& x, const Lanes& w) {
    const Lanes counted = x.cwiseTypedEqual(x).select(w, Lanes::Zero());
    sums += x.cwiseTypedEqual(x).select(x, Lanes::Zero()) * counted;
    totals += counted;
  });
  if (!std::isfinite(sums.sum())) throw NonFiniteColumn(column);
  Vector filled = values;
  fill(filled, totals.sum() > 0 ? sums.sum() / totals.sum() : 0);
  Scaling scaling = *measure_complete(filled, weights, n, column);
  scaling.gaps = gaps();
  // The mean of equal values can differ from them by more than a few roundings.
  if (scaling.scale <= n * kRounding * std::abs(scaling.center)) scaling.scale = 0;
  return scaling;
}

// `fences_of` is given the gaps' value.
template <class CountGaps, class Fences>
Scaling find_scaling(const VectorView& values, const VectorView& weights, double n,
                     Outliers outliers, Index column, CountGaps gaps, Fences fences_of) {
  const Scaling measured = measure(values, weights, n, column, gaps);
  if (outliers == Outliers::kAsMeasured || measured.peak <= kSuspectPeak) return measured;
  const Interval limits = fences_of(measured.center);
  // In a column that otherwise holds one value, such as a rare marker, the outliers are all there
  // is.
  if (limits.width() == 0) return measured;
  const Vector limited =
      values.array().isNaN().select(kGap, values.cwiseMax(limits.lower).cwiseMin(limits.upper));
  Scaling scaling = measure(limited, weights, n, column, [&] { return measured.gaps; });
  if (scaling.constant()) return measured;
  scaling.limits = limits;
  scaling.leverage = measured.leverage;
  return scaling;
}

}  // namespace

void Scaling::limit(Eigen::Ref<Vector> values, Outliers outliers) const {
  if (gaps > 0) fill(values, center);
  if (winsorizes() && outliers == Outliers::kWinsorized) {
    values = values.cwiseMax(limits.lower).cwiseMin(limits.upper);
  }
}

void Scaling::apply(Eigen::Ref<Vector> values, Outliers outliers) const {
  limit(values, outliers);
  values = (values.array() - center) * (constant() ? 0 : 1 / scale);
}

Scaling find_scaling(const VectorView& values, const Vector& weights, Outliers outliers,
                     Index column) {
  const auto gaps = [&] { return values.array().isNaN().count(); };
  return find_scaling(values, weights, values.size(), outliers, column, gaps, [&](double center) {
    Vector filled = values;
    fill(filled, center);
    return fences(filled);
  });
}

Index Tally::gaps() const {
  Index count = 0;
  for (Index k = 0; k < length(values); ++k) count += std::isnan(values[k]) * counts[k];
  return count;
}

Scaling find_scaling(const Tally& tally, Index rows, Outliers outliers, Index column) {
  const Index size = length(tally.values);
  const auto fences_of = [&](double center) {
    const Index out = left_out(rows, kFenceShare);
    if (rows - *std::max_element(tally.counts.begin(), tally.counts.end()) <= out)
      return Interval{0, 0};
    std::vector<std::pair<double, Index>> cells(size);
    for (Index k = 0; k < size; ++k) {
      cells[k] = {std::isnan(tally.values[k]) ? center : tally.values[k], tally.counts[k]};
    }
    std::sort(cells.begin(), cells.end());
    const auto past_tail = [out](auto at) {
      for (Index passed = at->second; passed <= out; passed += at->second) ++at;
      return at->first;
    };
    return Interval{past_tail(cells.begin()), past_tail(cells.rbegin())}.widened(kFenceReach);
  };
  return find_scaling(
      Vector::Map(tally.values.data(), size), Vector::Map(tally.weights.data(), size), rows,
      outliers, column, [&] { return tally.gaps(); }, fences_of);
}

}  // namespace singleindex
