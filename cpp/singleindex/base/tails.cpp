#include "singleindex/base/tails.hpp"

#include <cmath>

namespace singleindex {

double from_t(double squared, double freedom) {
  if (!(freedom > 0)) return 0;
  return square((8 * freedom + 1) / (8 * freedom + 3)) * freedom * std::log1p(squared / freedom);
}

double on_one_freedom(double value, Index freedom) {
  if (freedom <= 1) return value;
  if (value <= freedom) return 0;
  // Far out, the tail on m degrees is (x / 2)^(m / 2 - 1) exp(-x / 2) / Gamma(m / 2), over
  // 1 - (m - 2) / x.
  double gammas = freedom % 2 == 0 ? -std::log(kPi) : 0;
  for (Index m = freedom - 2; m > 0; m -= 2) gammas += 2 * std::log(m / 2.0);
  const double exponent =
      value - (freedom - 2) * std::log(value / 2) + gammas + 2 * std::log1p(-(freedom - 2) / value);
  return exponent > 2 ? std::min(exponent - std::log(exponent / 2), value)
                      : std::max(exponent, 0.0);
}

double on_freedom(double value, Index freedom) {
  if (freedom <= 1) return value;
  double low = value, high = 2 * value + 4 * freedom;
  while (high - low > 1e-3 * low + 1e-3) {
    const double middle = (low + high) / 2;
    (on_one_freedom(middle, freedom) < value ? low : high) = middle;
  }
  return high;
}

}  // namespace singleindex
