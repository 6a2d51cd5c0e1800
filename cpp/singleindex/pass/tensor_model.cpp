#include "singleindex/pass/tensor_model.hpp"

#include <cmath>
#include <numeric>

#include "singleindex/base/cholesky.hpp"
#include "singleindex/basis/multi_index.hpp"

namespace singleindex {

Index total_degree(const Indices& powers) {
  return std::accumulate(powers.begin(), powers.end(), Index{0});
}

TensorModel::TensorModel(const Vector& weights, const VectorView& response,
                         const MatrixView& selected, Index degree, const Context& context)
    : degree_(degree), root_weights_(weights.cwiseSqrt()) {
  const Index rows = weights.size(), variables = selected.cols();
  linear_.resize(rows, variables + 1);
  linear_ << root_weights_.normalized(), root_weights_.asDiagonal() * selected;
  for (Index j = 1; j <= variables; ++j) orthonormalize(linear_.leftCols(j), linear_.col(j));
  axes_ =
      (std::sqrt(rows) * root_weights_.cwiseInverse()).asDiagonal() * linear_.rightCols(variables);

  const Index count = count_terms(variables, degree).value();
  const Index room = std::min(count, rows);
  values_.resize(rows, room);
  basis_.resize(rows, room);
  factor_.setZero(room, room);
  Monomial term;
  Vector removed;
  for (Index t = 0; t < count && length(terms_) < room; ++t) {
    context.poll();
    if (t > 0) advance(term, variables);
    const Index next = length(terms_);
    Indices powers(variables);
    values_.col(next) = root_weights_;
    for (const Index variable : term) {
      values_.col(next).array() *= axes_.col(variable).array();
      ++powers[variable];
    }
    basis_.col(next) = values_.col(next);
    if (!orthonormalize(basis_.leftCols(next), basis_.col(next), &removed)) continue;
    factor_.col(next).head(next + 1) = removed;
    terms_.push_back(std::move(powers));
  }
  values_.conservativeResize(rows, length(terms_));
  basis_.conservativeResize(rows, length(terms_));
  factor_.conservativeResize(length(terms_), length(terms_));

  residual_ = root_weights_.cwiseProduct(response);
  orthonormalize(basis_, residual_, &removed);
  residual_ *= removed[rank()];
}

double TensorModel::gain(const VectorView& column) const {
  const Index rows = column.size();
  Vector axis = root_weights_.cwiseProduct(column);
  if (!orthonormalize(linear_, axis)) return 0;
  axis = std::sqrt(rows) * axis.cwiseQuotient(root_weights_);

  Index added = 0;
  for (const Indices& powers : terms_) added += degree_ - total_degree(powers);
  Matrix extended(rows, rank() + added);
  extended.leftCols(rank()) = basis_;
  Index next = rank();
  double gain = 0;
  Vector power = Vector::Ones(rows);
  for (Index p = 1; p <= degree_; ++p) {
    power.array() *= axis.array();
    for (Index t = 0; t < rank() && total_degree(terms_[t]) + p <= degree_; ++t) {
      extended.col(next) = values_.col(t).cwiseProduct(power);
      if (!orthonormalize(extended.leftCols(next), extended.col(next))) continue;
      gain += square(extended.col(next++).dot(residual_));
    }
  }
  return gain;
}

}  // namespace singleindex
