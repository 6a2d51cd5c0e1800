#pragma once

#include <Eigen/Cholesky>
#include <optional>

#include "singleindex/base/types.hpp"

namespace singleindex {

// H = A'A + diag(d) for the non-zero columns A of a penalised fit.
//
// A ridge share lets those columns outnumber the rows many times. Woodbury's identity then moves
// the work to the rows' side: with B = A / sqrt(d), only I + BB' is factorised.
class Hessian {
 public:
  static Hessian from_columns(Matrix columns);
  static Hessian from_gram(Matrix products);

  // Returns whether H is positive definite, as the next two need it to be.
  bool factorize(const Vector& diagonal);
  Vector solve(const Vector& right) const;
  // The diagonal of A H^-1 A', where A is these columns of the design.
  Vector leverage(const MatrixView& design, const Indices& columns) const;

 private:
  bool is_wide() const { return wide_columns_.size() > 0; }

  // One of these two is empty.
  Matrix wide_columns_;
  Matrix products_;
  Vector inverse_diagonal_;
  // An empty LLT has an uninitialised field, and so may not be moved.
  std::optional<Eigen::LLT<Matrix>> factor_;
};

}  // namespace singleindex
