#pragma once

#include <Eigen/Core>
#include <algorithm>
#include <limits>
#include <stdexcept>
#include <vector>

namespace singleindex {

using Index = Eigen::Index;
using Indices = std::vector<Index>;
using Vector = Eigen::VectorXd;
using Matrix = Eigen::MatrixXd;
using VectorView = Eigen::Ref<const Vector>;
using MatrixView = Eigen::Ref<const Matrix>;
using SingleView = Eigen::Ref<const Eigen::MatrixXf>;

inline constexpr double kPi = 3.141592653589793;
inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kGap = std::numeric_limits<double>::quiet_NaN();
// Mean squared error, on a standardised response, below which fits count as equally exact.
inline constexpr double kExactFit = 1e-13;

template <class Container>
Index length(const Container& container) {
  return static_cast<Index>(container.size());
}

inline bool contains(const Indices& values, Index value) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

// Ascending, and without repeats.
inline Indices sorted(Indices values) {
  std::sort(values.begin(), values.end());
  values.erase(std::unique(values.begin(), values.end()), values.end());
  return values;
}

inline double square(double value) { return value * value; }

inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

}  // namespace singleindex
