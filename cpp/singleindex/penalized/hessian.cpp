#include "singleindex/penalized/hessian.hpp"

#include <utility>

#include "singleindex/base/cholesky.hpp"
#include "singleindex/base/cross.hpp"

namespace singleindex {
namespace {

// Keeps H definite where columns are dependent and unpenalised. The rows' side divides by it.
constexpr double kJitter = 1e-11;
constexpr double kWideJitter = 1e-9;

}  // namespace

Hessian Hessian::from_columns(Matrix columns) {
  if (columns.cols() <= columns.rows()) return from_gram(gram(columns));
  Hessian hessian;
  hessian.wide_columns_ = std::move(columns);
  return hessian;
}

Hessian Hessian::from_gram(Matrix products) {
  Hessian hessian;
  hessian.products_ = std::move(products);
  return hessian;
}

bool Hessian::factorize(const Vector& diagonal) {
  if (is_wide()) {
    if (diagonal.minCoeff() < 0) return false;
    inverse_diagonal_ = (diagonal.array() + kWideJitter).inverse();
    Matrix inner = gram(inverse_diagonal_.cwiseSqrt().asDiagonal() * wide_columns_.transpose());
    inner.diagonal().array() += 1;
    factor_.emplace(inner);
  } else {
    Matrix whole = products_;
    whole.diagonal().array() += diagonal.array() + kJitter;
    factor_.emplace(whole);
  }
  return factor_->info() == Eigen::Success;
}

Vector Hessian::solve(const Vector& right) const {
  if (!is_wide()) return factor_->solve(right);
  const Vector on_rows = factor_->solve(wide_columns_ * inverse_diagonal_.cwiseProduct(right));
  return inverse_diagonal_.cwiseProduct(right - cross(wide_columns_, on_rows));
}

Vector Hessian::leverage(const MatrixView& design, const Indices& columns) const {
  if (is_wide()) return 1 - inverse_diagonal(factor_->matrixLLT()).array();
  const Index size = length(columns);
  const Matrix inverse = factor_->matrixL().solve(Matrix::Identity(size, size));
  Vector squares(design.rows());
  // A band of rows stays in the cache for all the axes.
  constexpr Index kBand = 128;
  Matrix band(kBand, size), axes(kBand, size);
  for (Index first = 0; first < design.rows(); first += kBand) {
    const Index rows = std::min(kBand, design.rows() - first);
    band.resize(rows, size);
    for (Index k = 0; k < size; ++k) band.col(k) = design.col(columns[k]).segment(first, rows);
    axes.noalias() = band * inverse.transpose().triangularView<Eigen::Upper>();
    squares.segment(first, rows) = axes.rowwise().squaredNorm();
  }
  return squares;
}

}  // namespace singleindex
