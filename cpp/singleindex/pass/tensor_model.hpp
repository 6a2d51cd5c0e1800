#pragma once

#include "singleindex/base/context.hpp"
#include "singleindex/base/types.hpp"

namespace singleindex {

// Weighted least squares of a response on all polynomials of some degree in the selected columns:
// the span of the paper's Z_B in (4.6). Any basis gives the same residuals. This one is the
// monomials in the orthonormalised columns, which stays well conditioned when columns are nearly
// collinear, and whose products are monomials again.
class TensorModel {
 public:
  // `selected` is standardised; the weights have mean 1.
  TensorModel(const Vector& weights, const VectorView& response, const MatrixView& selected,
              Index degree, const Context& context = Context());

  Index degree() const { return degree_; }
  Index rank() const { return basis_.cols(); }
  double rss() const { return residual_.squaredNorm(); }

  // The fall in rss() if this standardised column were selected too, by orthogonalising its terms.
  double gain(const VectorView& column) const;

  // The orthonormalised columns, of variance 1. Selecting another leaves these as they are.
  const Matrix& axes() const { return axes_; }
  // Powers of the axes in each independent term, by rising degree.
  const std::vector<Indices>& terms() const { return terms_; }
  // The terms at the rows, times the square roots of the weights, and the residual likewise.
  const Matrix& values() const { return values_; }
  const Vector& root_weights() const { return root_weights_; }
  const Vector& residual() const { return residual_; }
  // The Cholesky factor R of the terms' Gram matrix.
  const Matrix& factor() const { return factor_; }

 private:
  Index degree_;
  Vector root_weights_;
  Matrix linear_;  // Orthonormal: the constant and the axes, times the root weights.
  Matrix axes_;
  std::vector<Indices> terms_;
  Matrix values_;
  Matrix basis_;
  Matrix factor_;
  Vector residual_;
};

Index total_degree(const Indices& powers);

}  // namespace singleindex
