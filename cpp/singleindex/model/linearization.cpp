#include "singleindex/model/linearization.hpp"

#include "singleindex/base/cross.hpp"
#include "singleindex/base/tails.hpp"

namespace singleindex {
namespace {

Index turns(const Term& term) { return std::max<Index>(term.width() - 1, 0); }

// Each variable moves without its part along z, and the strongest is left out. That keeps the
// spread of z, and so the joins in their place. Limiting z stops far rows from ruling the split.
Matrix write_turns(const Term& term, const Vector& slope, Eigen::Ref<Matrix> out) {
  Matrix basis = Matrix::Zero(term.width(), turns(term));
  if (basis.cols() == 0) return basis;
  Vector along = term.z.cwiseMax(term.link.joins.lower).cwiseMin(term.link.joins.upper);
  along.array() -= along.mean();
  const double whole = along.dot(term.z);
  Index pivot;
  term.theta.cwiseAbs().maxCoeff(&pivot);
  Index next = 0;
  for (const Variable& variable : term.variables) {
    for (const auto& x : variable.values->colwise()) {
      const Index j = next++, turn = j - (j > pivot);
      if (j == pivot) continue;
      const double share = whole > 0 ? x.dot(along) / whole : 0;
      basis.col(turn) = -share * term.theta;
      basis(j, turn) += 1;
      out.col(turn) = slope.cwiseProduct(x - share * term.z);
    }
  }
  return basis;
}

}  // namespace

Jacobian::Jacobian(const Problem& problem, const Model& model) {
  Index next = model.linear_size(), size = next;
  for (const Term& term : model.terms) size += turns(term);
  values.resize(problem.rows(), size);
  model.design(problem, values.leftCols(next));
  for (const Term& term : model.terms) {
    slope = term.slope();
    tangent_bases.push_back(write_turns(term, slope, values.middleCols(next, turns(term))));
    next += turns(term);
  }
}

Linearization::Linearization(const Problem& problem, const Model& model)
    : working(problem, model.eta),
      jacobian(problem, model),
      residual(working.weighed(working.residual)) {
  working.weigh(jacobian.values);
  Matrix products = gram(jacobian.values);
  const Vector squares = products.diagonal();
  if (!problem.family->quadratic() && !problem.family->traits().separable) {
    products -= gram(working.coupling(*problem.family, model.eta, jacobian.values));
  }
  Vector gradient = cross(jacobian.values, residual);
  const double prior = model.prior_precision(problem);
  products.diagonal().head(model.linear_size()).array() += prior;
  gradient.head(model.linear_size()) -= prior * model.linear_coefs();
  factor = Cholesky(products, squares);
  coordinates = factor.whiten(gradient);
}

std::vector<Vector> Linearization::index_steps(const Vector& step) const {
  const Vector coefs = factor.unwhiten(step);
  std::vector<Vector> changes(jacobian.tangent_bases.size());
  for (Index t = length(changes) - 1, end = coefs.size(); t >= 0; --t) {
    const Matrix& basis = jacobian.tangent_bases[t];
    end -= basis.cols();
    changes[t] = basis * coefs.segment(end, basis.cols());
  }
  return changes;
}

Vector Linearization::wald(const Term& term, Index t, double dispersion) const {
  const Matrix& basis = jacobian.tangent_bases[t];
  Index start = jacobian.values.cols();
  for (Index k = t; k < length(jacobian.tangent_bases); ++k)
    start -= jacobian.tangent_bases[k].cols();
  Matrix effects = Matrix::Zero(jacobian.values.cols(), term.width());
  effects.middleRows(start, basis.cols()) = basis.transpose();
  effects = factor.whiten(std::move(effects));
  Vector statistics(term.size());
  for (Index j = 0, first = 0; j < term.size(); first += term.variables[j++].width()) {
    // A coefficient with no variance is one that the Jacobian does not determine, and is skipped.
    const Index width = term.variables[j].width();
    const Cholesky covariance(gram(effects.middleCols(first, width)));
    const double value = covariance.whiten(term.theta.segment(first, width)).squaredNorm();
    statistics[j] = on_one_freedom(value / dispersion, width);
  }
  return statistics;
}

Linearization::Extension Linearization::beside(Matrix u) const {
  working.weigh(u);
  const Matrix inside = factor.whiten(cross(jacobian.values, u)), whole = gram(u);
  const Cholesky outside(whole - gram(inside), whole.diagonal());
  const Vector scores = outside.whiten(cross(u, residual) - cross(inside, coordinates));
  const Vector coefs = outside.unwhiten(scores);
  return {coefs, scores.squaredNorm(), outside.rank(), coordinates - inside * coefs};
}

Vector Linearization::outside(const Vector& weighed) const {
  return weighed - jacobian.values * factor.solve(cross(jacobian.values, weighed));
}

}  // namespace singleindex
