#include "singleindex/base/cholesky.hpp"

#include <cmath>

#include "singleindex/base/cross.hpp"

namespace singleindex {
namespace {

// Shares of a term's squared norm below which it counts as dependent. Forming a Gram matrix
// squares the condition number, so it resolves less than working on the vectors does.
constexpr double kDependentInGram = 1e-11;
constexpr double kDependent = 1e-14;

}  // namespace

Cholesky::Cholesky(const Matrix& gram, const Vector& squares)
    : upper_(gram), inverse_diagonal_(gram.rows()) {
  for (Index j = 0; j < gram.rows(); ++j) {
    auto column = upper_.col(j);
    for (Index k = 0; k < j; ++k) {
      column[k] = (column[k] - upper_.col(k).head(k).dot(column.head(k))) * inverse_diagonal_[k];
    }
    const double pivot = gram(j, j) - column.head(j).squaredNorm();
    inverse_diagonal_[j] = pivot > kDependentInGram * squares[j] ? 1 / std::sqrt(pivot) : 0;
  }
}

Matrix Cholesky::whiten(Matrix products) const {
  if (products.cols() >= 8) {
    // Along the rows, so that all the columns advance together in vector registers.
    Matrix rows = products.transpose();
    for (Index k = 0; k < rows.cols(); ++k) {
      rows.col(k).noalias() -= rows.leftCols(k) * upper_.col(k).head(k);
      rows.col(k) *= inverse_diagonal_[k];
    }
    return rows.transpose();
  }
  for (auto column : products.colwise()) {
    for (Index k = 0; k < column.size(); ++k) {
      column[k] = (column[k] - upper_.col(k).head(k).dot(column.head(k))) * inverse_diagonal_[k];
    }
  }
  return products;
}

Vector Cholesky::unwhiten(Vector coordinates) const {
  for (Index k = coordinates.size() - 1; k >= 0; --k) {
    coordinates[k] *= inverse_diagonal_[k];
    coordinates.head(k) -= coordinates[k] * upper_.col(k).head(k);
  }
  return coordinates;
}

// Columns of the inverse of L begin with zeros, which solving in blocks passes over.
Vector inverse_diagonal(const Matrix& lower) {
  constexpr Index kBlock = 48;
  Vector diagonal(lower.rows());
  for (Index first = 0; first < lower.rows(); first += kBlock) {
    const Index rest = lower.rows() - first, width = std::min(kBlock, rest);
    Matrix columns = Matrix::Identity(rest, width);
    lower.bottomRightCorner(rest, rest).triangularView<Eigen::Lower>().solveInPlace(columns);
    diagonal.segment(first, width) = columns.colwise().squaredNorm();
  }
  return diagonal;
}

bool orthonormalize(const MatrixView& basis, Eigen::Ref<Vector> column, Vector* removed) {
  const double original = column.squaredNorm();
  Vector coordinates = Vector::Zero(basis.cols() + 1);
  double left = original;
  // A second round restores the orthogonality that cancellation costs the first.
  for (int round = 0; round < 2 && basis.cols() > 0; ++round) {
    const Vector part = cross(basis, column);
    column.noalias() -= basis * part;
    coordinates.head(basis.cols()) += part;
    left = column.squaredNorm();
    if (left > 0.25 * original) break;
  }
  const bool independent = left > kDependent * original;
  coordinates[basis.cols()] = std::sqrt(left);
  column *= independent ? 1 / std::sqrt(left) : 0;
  if (removed) *removed = std::move(coordinates);
  return independent;
}

}  // namespace singleindex
