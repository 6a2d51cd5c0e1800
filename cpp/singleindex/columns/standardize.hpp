#pragma once

#include <string>

#include "singleindex/base/quantile.hpp"
#include "singleindex/base/types.hpp"

namespace singleindex {

// A column holds infinity, or values so large that their sum overflows.
class NonFiniteColumn : public std::runtime_error {
 public:
  explicit NonFiniteColumn(Index at)
      : std::runtime_error("column " + std::to_string(at) + " is not finite"), column(at) {}

  Index column;
};

// How a column's outliers, the values beyond the fences of quantile.hpp, are read.
enum class Outliers { kAsMeasured, kWinsorized };

// The map from a column's values to weighted mean 0 and variance 1. A gap reads as the mean.
struct Scaling {
  Interval limits;  // If finite, the map standardises the column winsorised to these.
  double center = 0;
  double scale = 0;  // Zero for a constant column, which maps to zeros.
  double peak = 0;   // The largest standardised size.
  double skewness = 0;
  double kurtosis = 0;
  double leverage = 0;  // Of the furthest row, as measured.
  Index gaps = 0;

  bool constant() const { return scale == 0; }
  bool winsorizes() const { return std::isfinite(limits.lower); }
  // Fills gaps and winsorises; apply() also centres and scales.
  void limit(Eigen::Ref<Vector> values, Outliers outliers = Outliers::kWinsorized) const;
  void apply(Eigen::Ref<Vector> values, Outliers outliers = Outliers::kWinsorized) const;
  double of(double value, Outliers outliers = Outliers::kWinsorized) const {
    if (constant() || value != value) return 0;
    if (outliers == Outliers::kWinsorized) value = std::clamp(value, limits.lower, limits.upper);
    return (value - center) / scale;
  }
};

// The scaling of these values under weights of mean 1. `column` is for the error.
Scaling find_scaling(const VectorView& values, const Vector& weights, Outliers outliers,
                     Index column);

// A column as a list of values, each with its number of rows and their weight.
struct Tally {
  void clear() { values.clear(), weights.clear(), counts.clear(); }
  void add(double value, double weight, Index count) {
    if (count > 0) values.push_back(value), weights.push_back(weight), counts.push_back(count);
  }
  Index gaps() const;

  std::vector<double> values, weights;
  Indices counts;
};

// The same as for the column written out.
Scaling find_scaling(const Tally& tally, Index rows, Outliers outliers, Index column);

}  // namespace singleindex
