#pragma once

#include <Eigen/Core>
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

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

template <class Container>
Index length(const Container& container) {
  return static_cast<Index>(container.size());
}

inline double square(double value) { return value * value; }

inline void require(bool condition, const char* message) {
  if (!condition) throw std::invalid_argument(message);
}

}  // namespace singleindex
