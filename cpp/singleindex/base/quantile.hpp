#pragma once

#include <algorithm>
#include <cmath>
#include <functional>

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
inline Interval central_range(Vector values, double share) {
  const Index n = values.size();
  const Index out = std::min((n - 1) / 2, static_cast<Index>(std::ceil(share * n)));
  double* first = values.data();
  // For a thin tail a small heap beats selection: most values cost one predictable comparison.
  std::partial_sort(first, first + out + 1, first + n);
  const double lower = first[out];
  std::partial_sort(first + out, first + 2 * out + 1, first + n, std::greater<>());
  return {lower, first[2 * out]};
}

// Values beyond half a range outside the 1 to 99% range count as wild.
inline Interval fences(const Vector& values) { return central_range(values, 0.01).widened(0.5); }

inline double quantile(Vector values, double share) {
  const Index at = static_cast<Index>(share * (values.size() - 1));
  std::nth_element(values.data(), values.data() + at, values.data() + values.size());
  return values[at];
}

}  // namespace singleindex
