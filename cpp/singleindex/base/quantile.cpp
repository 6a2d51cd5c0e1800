#include "singleindex/base/quantile.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <utility>

namespace singleindex {
namespace {

constexpr Index kFewExtremes = 12, kManyExtremes = 64;

// The `count` smallest and largest values so far. Inserting takes no branch, which a short column
// would mostly mispredict.
template <class Value>
struct Extremes {
  Extremes(Index kept, const Value& infinity) : count(kept) {
    lowest.fill(infinity);
    highest.fill(-infinity);
  }

  void insert(Value low, Value high) {
    for (Index k = 0; k < count; ++k) {
      low = low.max(std::exchange(lowest[k], Value(lowest[k].min(low))));
      high = high.min(std::exchange(highest[k], Value(highest[k].max(high))));
    }
  }

  Index count;
  std::array<Value, kFewExtremes> lowest, highest;
};

Interval by_insertion(const VectorView& values, Index out) {
  using Lanes = Eigen::Array4d;
  using One = Eigen::Array<double, 1, 1>;
  Extremes<Lanes> by_lane(out + 1, Lanes::Constant(kInfinity));
  Extremes<One> all(out + 1, One(kInfinity));
  Index i = 0;
  for (; i + 4 <= values.size(); i += 4) by_lane.insert(values.segment<4>(i), values.segment<4>(i));
  for (; i < values.size(); ++i) all.insert(One(values[i]), One(values[i]));
  for (Index k = 0; k <= out; ++k) {
    for (Index lane = 0; lane < 4; ++lane) {
      all.insert(One(by_lane.lowest[k][lane]), One(by_lane.highest[k][lane]));
    }
  }
  return {all.lowest[out][0], all.highest[out][0]};
}

}  // namespace

Index left_out(Index rows, double share) {
  return std::min((rows - 1) / 2, static_cast<Index>(std::ceil(share * rows)));
}

Interval central_range(const VectorView& values, double share) {
  const Index n = values.size(), out = left_out(n, share);
  if (out < kFewExtremes) return by_insertion(values, out);
  Vector copy = values;
  double* first = copy.data();
  // For a thin tail a small heap beats selection: most values cost one predictable comparison.
  const auto place = [&](double* from, auto before) {
    if (out < kManyExtremes) return std::partial_sort(from, from + out + 1, first + n, before);
    std::nth_element(from, from + out, first + n, before);
  };
  place(first, std::less<>());
  const double lower = first[out];
  place(first + out, std::greater<>());
  return {lower, first[2 * out]};
}

// Newton's method on the log of the tail, which is concave, closes in from above.
double normal_quantile_above(double tail, double guess) {
  const double log_tail = std::log(tail), root_half = std::sqrt(0.5);
  double z = std::min(guess, std::sqrt(std::max(-2 * (log_tail + std::log(2.0)), 0.0)));
  for (double step = 1; std::abs(step) > 1e-6; z -= step) {
    const double above = std::erfc(z * root_half) / 2;
    const double density = std::exp(-z * z / 2) / std::sqrt(2 * kPi);
    step = (log_tail - std::log(above)) * above / density;
  }
  return z;
}

double quantile(Vector values, double share) {
  const Index at = static_cast<Index>(share * (values.size() - 1));
  std::nth_element(values.data(), values.data() + at, values.data() + values.size());
  return values[at];
}

}  // namespace singleindex
