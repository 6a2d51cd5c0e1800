#pragma once

#include <string>

#include "singleindex/base/quantile.hpp"
#include "singleindex/base/types.hpp"

namespace singleindex {

// A column holds NaN or infinity, or values so large that their sum overflows.
class NonFiniteColumn : public std::runtime_error {
 public:
  explicit NonFiniteColumn(Index at)
      : std::runtime_error("column " + std::to_string(at) + " is not finite"), column(at) {}

  Index column;
};

// The map from a column's values to weighted mean 0 and variance 1.
struct Scaling {
  Interval limits;  // Values are limited to these first.
  double center = 0;
  double scale = 0;  // Zero for a constant column, which maps to zeros.
  double peak = 0;   // The largest standardised size.

  bool constant() const { return scale == 0; }
  void apply(Eigen::Ref<Vector> values) const;
};

// Whether wild cells are pulled in to the fences of quantile.hpp. One such cell takes over a
// column's variance and hides the column from a search.
enum class WildCells { kKeep, kLimit };

// Standardises `values` in place, under weights of mean 1. `column` is for the error.
Scaling standardize(Eigen::Ref<Vector> values, const Vector& weights, WildCells wild, Index column);

}  // namespace singleindex
