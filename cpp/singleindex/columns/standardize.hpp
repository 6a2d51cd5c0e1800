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
  void apply(Eigen::Ref<Vector> values, Outliers outliers = Outliers::kWinsorized) const;
};

// The scaling of these values under weights of mean 1. `column` is for the error.
Scaling find_scaling(const VectorView& values, const Vector& weights, Outliers outliers,
                     Index column);

}  // namespace singleindex
