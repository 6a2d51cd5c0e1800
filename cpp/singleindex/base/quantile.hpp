#pragma once

#include "singleindex/base/types.hpp"

namespace singleindex {

struct Interval {
  double lower = -kInfinity;
  double upper = kInfinity;

  double width() const { return upper - lower; }
  Interval widened(double share) const {
    return {lower - share * width(), upper + share * width()};
  }
};

// The range of the values once `share` of them, and at least one, is left out at each end.
Interval central_range(const VectorView& values, double share);

// Half a range outside the 1 to 99% range. A value beyond the fences is an outlier.
inline Interval fences(const VectorView& values) {
  return central_range(values, 0.01).widened(0.5);
}

double quantile(Vector values, double share);

// The z with this normal probability above it, at most a half.
double normal_quantile_above(double tail);

}  // namespace singleindex
