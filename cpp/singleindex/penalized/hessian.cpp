#include "singleindex/penalized/hessian.hpp"

#include <utility>

#include "singleindex/base/cross.hpp"

namespace singleindex {
namespace {

// Keeps H definite where columns are dependent and unpenalised. The rows' side divides by it.
constexpr double kJitter = 1e-11;
constexpr double kWideJitter = 1e-9;

}  // namespace

Hessian::Hessian(const Matrix& columns, Matrix products)
    : columns_(columns), products_(std::move(products)) {
  if (!is_wide() && products_.size() == 0) products_ = gram(columns);
}

bool Hessian::factorize(const Vector& diagonal) {
  if (is_wide()) {
    if (diagonal.minCoeff() < 0) return false;
    inverse_diagonal_ = (diagonal.array() + kWideJitter).inverse();
    Matrix inner = gram(inverse_diagonal_.cwiseSqrt().asDiagonal() * columns_.transpose());
    inner.diagonal().array() += 1;
    factor_.compute(inner);
  } else {
    Matrix whole = products_;
    whole.diagonal().array() += diagonal.array() + kJitter;
    factor_.compute(whole);
  }
  return factor_.info() == Eigen::Success;
}

Vector Hessian::solve(const Vector& right) const {
  if (!is_wide()) return factor_.solve(right);
  const Vector on_rows = factor_.solve(columns_ * inverse_diagonal_.cwiseProduct(right));
  return inverse_diagonal_.cwiseProduct(right - cross(columns_, on_rows));
}

Vector Hessian::leverage() const {
  const Index rows = columns_.rows();
  const Matrix right = is_wide() ? Matrix(Matrix::Identity(rows, rows)) : columns_.transpose();
  const Vector squares = factor_.matrixL().solve(right).colwise().squaredNorm();
  return is_wide() ? Vector(1 - squares.array()) : squares;
}

}  // namespace singleindex
