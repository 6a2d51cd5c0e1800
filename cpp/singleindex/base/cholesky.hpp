#pragma once

#include "singleindex/base/types.hpp"

namespace singleindex {

// G = R'R for a Gram matrix, in the given order of terms. A term that depends on those before it
// is skipped and gets coefficient zero, so the leading terms are always a nested model.
class Cholesky {
 public:
  Cholesky() = default;
  explicit Cholesky(const Matrix& gram) : Cholesky(gram, gram.diagonal()) {}
  // For terms that have been projected, and whose squared norms were `squares` before that.
  Cholesky(const Matrix& gram, const Vector& squares);

  // R^-T B: the coordinates of A'x in the orthonormal basis A R^-1.
  Matrix whiten(Matrix products) const;
  // Coefficients of the leading terms, from as many whitened coordinates.
  Vector unwhiten(Vector coordinates) const;
  Vector solve(const Vector& products) const { return unwhiten(whiten(products)); }
  // The terms that were not skipped.
  Index rank() const { return (inverse_diagonal_.array() > 0).count(); }
  // R^-T itself.
  Matrix inverse_root() const { return whiten(Matrix::Identity(upper_.rows(), upper_.rows())); }

 private:
  Matrix upper_;
  Vector inverse_diagonal_;
};

// The diagonal of (LL')^-1, for the lower triangle L of this matrix.
Vector inverse_diagonal(const Matrix& lower);

// Removes from `column` its part in the span of the orthonormal `basis` and scales it to unit
// norm. If nothing but rounding error is left, zeroes it and returns false. `removed`, if given,
// receives the coordinates in the basis followed by the norm that was left.
bool orthonormalize(const MatrixView& basis, Eigen::Ref<Vector> column, Vector* removed = nullptr);

}  // namespace singleindex
