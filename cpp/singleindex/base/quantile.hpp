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

// That share of the rows, and at least one.
Index left_out(Index rows, double share);
// The range of the values once so many are left out at each end.
Interval central_range(const VectorView& values, double share);

// Half a range outside the 1 to 99% range. A value beyond the fences is an outlier.
inline constexpr double kFenceShare = 0.01, kFenceReach = 0.5;
inline Interval fences(const VectorView& values) {
  return central_range(values, kFenceShare).widened(kFenceReach);
}

double quantile(Vector values, double share);

// The z with this normal probability above it, at most a half.
double normal_quantile_above(double tail, double guess = kInfinity);

}  // namespace singleindex
