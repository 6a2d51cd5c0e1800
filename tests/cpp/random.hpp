#pragma once

#include <random>

#include "singleindex/base/types.hpp"

inline singleindex::Matrix normal_matrix(Eigen::Index rows, Eigen::Index cols, unsigned seed) {
  std::mt19937 engine(seed);
  std::normal_distribution<> normal;
  return singleindex::Matrix::NullaryExpr(rows, cols, [&] { return normal(engine); });
}
