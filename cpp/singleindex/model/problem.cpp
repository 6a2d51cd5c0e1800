#include "singleindex/model/problem.hpp"

namespace singleindex {

Problem::Problem(SharedFamily response, Matrix linear_terms, SharedDependence row_dependence,
                 Context how)
    : family(std::move(response)),
      controls(std::move(linear_terms)),
      dependence(std::move(row_dependence)),
      context(std::move(how)) {
  if (controls.cols() == 0) controls.resize(rows(), 0);
  require(rows() > 0 && controls.rows() == rows(),
          "the response and the controls must have the same rows");
}

WorkingProblem::WorkingProblem(const Problem& problem, const Vector& eta)
    : dependence_(problem.whitens ? problem.dependence : independent_rows()) {
  const Family& family = *problem.family;
  root = family.root_weights();
  if (family.quadratic()) {
    residual = family.response() - eta;
  } else {
    const Derivatives at = family.derivatives(eta);
    root.array() *= at.working.array().sqrt();
    residual = at.score.cwiseQuotient(at.working);
  }
  if (problem.spread.size() > 0) root.array() /= problem.spread.array();
  unweighted_ = root.minCoeff() == 1 && root.maxCoeff() == 1;
  if (problem.absorbed) {
    // An error of this share in every column costs far less than the tolerance.
    demeaning_.emplace(problem.absorbed, root, 1e-3 * square(problem.tolerance) / problem.rows());
  }
  if (dependence_->independent()) return;
  whitening =
      problem.whitening ? *problem.whitening : dependence_->estimate(root.cwiseProduct(residual));
}

void WorkingProblem::weigh(Eigen::Ref<Matrix> columns) const {
  if (!unweighted_) columns.array().colwise() *= root.array();
  if (demeaning_) demeaning_->residualize(columns);
  dependence_->whiten(whitening, columns);
}

void WorkingProblem::weigh_transposed(Eigen::Ref<Matrix> columns) const {
  dependence_->whiten_transposed(whitening, columns);
  if (demeaning_) demeaning_->residualize(columns);
  if (!unweighted_) columns.array().colwise() *= root.array();
}

Vector WorkingProblem::weighed(Vector column) const {
  weigh(column);
  return column;
}

Matrix WorkingProblem::coupling(const Family& family, const Vector& eta,
                                const MatrixView& weighed) const {
  return family.coupling(eta, root.cwiseInverse().asDiagonal() * weighed);
}

Vector WorkingProblem::effects(const Vector& change) const {
  return demeaning_ ? demeaning_->effects(root.cwiseProduct(change)) : Vector();
}

Vector WorkingProblem::row_scores() const {
  Vector scores = weighed(residual);
  weigh_transposed(scores);
  return scores;
}

}  // namespace singleindex
