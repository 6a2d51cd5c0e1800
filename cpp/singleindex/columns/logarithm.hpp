#pragma once

#include <optional>

#include "singleindex/base/types.hpp"

namespace singleindex {

// The increasing transform sign * log(sign * x + shift). It follows its tangent from where the
// argument falls under `floor`, the least that was seen, so it is defined for every x.
struct Logarithm {
  double sign = 1;
  double shift = 0;
  double floor = 1;

  // The transform or its first derivative. Gaps stay gaps.
  Vector evaluate(const VectorView& x, int derivative = 0) const;
};

// The one that makes a skewed column about symmetric. It depends on the column alone.
std::optional<Logarithm> find_logarithm(const VectorView& values);

}  // namespace singleindex
