#pragma once

#include <Eigen/Cholesky>

#include "singleindex/base/types.hpp"

namespace singleindex {

// H = A'A + diag(d) for the non-zero columns A of a penalised fit.
//
// A ridge share lets those columns outnumber the rows many times. Woodbury's identity then moves
// the work to the rows' side: with B = A / sqrt(d), only I + BB' is factorised.
class Hessian {
 public:
  // `products` is A'A, if the caller has it. `columns` must outlive this object.
  Hessian(const Matrix& columns, Matrix products);

  // Returns whether H is positive definite, as the next two need it to be.
  bool factorize(const Vector& diagonal);
  Vector solve(const Vector& right) const;
  // The diagonal of A H^-1 A'.
  Vector leverage() const;

 private:
  bool is_wide() const { return columns_.cols() > columns_.rows(); }

  const Matrix& columns_;
  Matrix products_;
  Vector inverse_diagonal_;
  Eigen::LLT<Matrix> factor_;
};

}  // namespace singleindex
