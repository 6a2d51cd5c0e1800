#include "singleindex/columns/standardize.hpp"

#include <algorithm>
#include <cmath>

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
void sweep(const VectorView& values, const Vector& weights, Add add) {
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

// Scaled as it is with its gaps at the mean, so that every column of a pass has the same norm.
Scaling measure_filled(const VectorView& values, const Vector& weights, Index column);

Scaling measure(const VectorView& values, const Vector& weights, Index column) {
  Lanes lows = Lanes::Constant(kInfinity), highs = -lows, sums = Lanes::Zero();
  sweep(values, weights, [&](const Lanes& x, const Lanes& w) {
    lows = lows.min(x);
    highs = highs.max(x);
    sums += x * w;
  });
  const double lowest = lows.minCoeff(), highest = highs.maxCoeff(), sum = sums.sum();
  const double range = highest - lowest, n = values.size();
  if (std::isnan(sum) && std::any_of(values.begin(), values.end(), [](double x) { return x != x; }))
    return measure_filled(values, weights, column);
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

Scaling measure_filled(const VectorView& values, const Vector& weights, Index column) {
  Vector filled(values.size()), counted(values.size());
  Index gaps = 0;
  const double *x = values.data(), *w = weights.data();
  for (Index i = 0, n = values.size(); i < n; ++i) {
    const double value = x[i], weight = w[i];
    filled[i] = value == value ? value : 0;
    counted[i] = value == value ? weight : 0;
    gaps += value != value;
  }
  const double sum = filled.dot(weights), total = counted.sum();
  if (!std::isfinite(sum)) throw NonFiniteColumn(column);
  filled = values;
  fill(filled, total > 0 ? sum / total : 0);
  Scaling scaling = measure(filled, weights, column);
  scaling.gaps = gaps;
  // The mean of equal values can differ from them by more than a few roundings.
  if (scaling.scale <= values.size() * kRounding * std::abs(scaling.center)) scaling.scale = 0;
  return scaling;
}

}  // namespace

void Scaling::apply(Eigen::Ref<Vector> values, Outliers outliers) const {
  if (gaps > 0) fill(values, center);
  if (winsorizes() && outliers == Outliers::kWinsorized) {
    values = values.cwiseMax(limits.lower).cwiseMin(limits.upper);
  }
  values = (values.array() - center) * (constant() ? 0 : 1 / scale);
}

Scaling find_scaling(const VectorView& values, const Vector& weights, Outliers outliers,
                     Index column) {
  const Scaling measured = measure(values, weights, column);
  if (outliers == Outliers::kAsMeasured || measured.peak <= kSuspectPeak) return measured;
  Vector limited = values;
  if (measured.gaps > 0) fill(limited, measured.center);
  const Interval limits = fences(limited);
  limited =
      values.array().isNaN().select(kGap, limited.cwiseMax(limits.lower).cwiseMin(limits.upper));
  Scaling scaling = measure(limited, weights, column);
  // In a column that otherwise holds one value, such as a rare marker, the outliers are all there
  // is.
  if (scaling.constant()) return measured;
  scaling.limits = limits;
  scaling.leverage = measured.leverage;
  return scaling;
}

}  // namespace singleindex
