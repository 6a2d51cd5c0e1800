#include "singleindex/search/structure.hpp"

#include <cmath>

#include "singleindex/base/cross.hpp"
#include "singleindex/base/tails.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

double correlation(const Vector& a, const Vector& b) {
  const Vector first = a.array() - a.mean(), second = b.array() - b.mean();
  return first.normalized().dot(second.normalized());
}

// Of a symmetric matrix's largest eigenvalue, by repeated squaring.
Vector leading_eigenvector(Matrix matrix) {
  matrix.diagonal().array() += matrix.norm();
  for (int k = 0; k < 12; ++k) matrix = gram(matrix.normalized());
  Index best;
  matrix.diagonal().maxCoeff(&best);
  return matrix.col(best);
}

// The variables with more than a small part in the direction.
Term sparse_term(const Variables& variables, const Vector& direction, const Shape& shape) {
  const double least = tuning::kLeastLoading * direction.lpNorm<Eigen::Infinity>();
  Variables kept;
  Indices positions;
  Index first = 0;
  for (const Variable& variable : variables) {
    if (direction.segment(first, variable.width()).norm() >= least) {
      kept.push_back(variable);
      for (Index k = 0; k < variable.width(); ++k) positions.push_back(first + k);
    }
    first += variable.width();
  }
  return {kept, direction(positions), shape, variables[0].values->rows()};
}

}  // namespace

Structures::Structures(const Problem& problem, const SearchOptions& options, Indices established,
                       Index fewest_indices)
    : problem_(problem),
      options_(options),
      established_(std::move(established)),
      fewest_(fewest_indices),
      bic_(std::log(std::max(problem.family->effective_rows(), 3.0))) {}

double Structures::criterion(const Model& model) const {
  const Variables variables = model.variables();
  double penalty = (length(model.terms) - 1) * options_.penalty / tuning::kDoubt;
  Index included = 0, further = -width_of(variables);
  for (const Variable& variable : variables) {
    const double share = contains(established_, variable.column) ? 1 / tuning::kDoubt : 1;
    penalty += on_freedom(share * options_.penalty, variable.width());
    included += contains(options_.include, variable.column);
  }
  if (included < length(options_.include)) return kInfinity;
  for (auto term = model.terms.begin(); term != model.terms.end(); ++term) {
    further += term->width() + std::max<Index>(term->link.degree() - 1, 0);
    for (auto other = model.terms.begin(); other != term; ++other) {
      if (std::abs(correlation(term->z, other->z)) > tuning::kSameDirection) return kInfinity;
    }
  }
  // Bartlett's correction, as in stepwise search.
  const double rows = problem_.rows() - problem_.absorbed_rank() - problem_.controls.cols();
  const double left = std::max(rows - (further + width_of(variables)) / 2.0, 1.0);
  return model.misfit + (penalty + bic_ * further) * problem_.rows() / left;
}

bool Structures::improves(Model& model, Model smaller) const {
  smaller = smaller.refit(problem_, tuning::kShortRefit);
  if (!(criterion(smaller) < criterion(model))) return false;
  model = std::move(smaller);
  return true;
}

bool Structures::drop_index(Model& model) const {
  const double bar = criterion(model) + tuning::kDoubt * options_.penalty;
  for (Index t = 0; t < length(model.terms); ++t) {
    std::vector<Term> rest = model.terms;
    rest.erase(rest.begin() + t);
    Model smaller = Model::fit(problem_, std::move(rest), model.eta);
    if (criterion(smaller) < bar && improves(model, std::move(smaller))) return true;
  }
  return false;
}

// Two lines are one line.
bool Structures::merge_lines(Model& model) const {
  Model lines;
  std::vector<Term> terms;
  for (const Term& term : model.terms)
    (term.link.degree() > 1 ? terms : lines.terms).push_back(term);
  if (length(lines.terms) < 2) return false;
  Problem rest = problem_;
  const Vector others = model.curves() - lines.curves();
  rest.family = with_offset(rest.family, others);
  const Variables variables = lines.variables();
  terms.emplace_back(variables, linear_direction(rest, variables, model.eta - others),
                     Shape{1, Tails::kPolynomial}, problem_.rows());
  model = Model::fit(problem_, std::move(terms), model.eta);
  return true;
}

Model Structures::pruned(Model model) const {
  const auto can_shrink = [&] { return length(model.terms) > fewest_; };
  // An index is known by its variables. Each of those is tried once.
  std::set<std::pair<Indices, Index>> tried;
  for (;;) {
    if (can_shrink() && merge_lines(model)) continue;
    const Linearization near = model.linearize(problem_);
    const double dispersion = problem_.family->dispersion(model.deviance);
    double least = options_.penalty;
    Index term = -1, position = 0;
    for (Index t = 0; t < length(model.terms); ++t) {
      const Term& own = model.terms[t];
      const Vector wald = own.size() > 1 ? near.wald(own, t, dispersion) : Vector();
      for (Index j = 0; j < wald.size(); ++j) {
        if (wald[j] >= least || tried.count({sorted(own.columns()), own.variables[j].column}))
          continue;
        least = wald[j];
        term = t;
        position = j;
      }
    }
    if (term >= 0) {
      const Term& own = model.terms[term];
      tried.insert({sorted(own.columns()), own.variables[position].column});
      improves(model, model.with_last(term).drop(problem_, position, own.shape));
    } else if (!can_shrink() || !drop_index(model)) {
      return model;
    }
  }
}

std::vector<Term> starts_within(const Problem& problem, const Model& model, const Shape& shape) {
  const Variables variables = model.variables();
  std::vector<Term> starts;
  if (length(variables) < 2) return starts;
  const Vector scores = WorkingProblem(problem, model.eta).row_scores();
  for (const Variable& variable : variables) {
    const Vector theta =
        variable.width() > 1 ? Vector(cross(*variable.values, scores)) : Vector(Vector::Ones(1));
    starts.emplace_back(Variables{variable}, theta, shape, problem.rows());
  }

  Matrix x(problem.rows(), width_of(variables));
  write_values(variables, x);
  // Squares would let a few far cells choose the direction.
  x = x.cwiseMax(-tuning::kFarCell).cwiseMin(tuning::kFarCell);
  // The ridge keeps differences of nearly equal columns from looking large.
  Matrix products = gram(x) / problem.rows();
  products.diagonal().array() += tuning::kLeastLoading * tuning::kLeastLoading;
  const Cholesky factor(products);
  const Matrix hessian =
      factor.whiten(factor.whiten(cross(x, scores.asDiagonal() * x)).transpose());
  for (const double sign : {1, -1}) {
    const Vector direction = factor.unwhiten(leading_eigenvector(sign * hessian));
    if (direction.allFinite()) starts.push_back(sparse_term(variables, direction, shape));
  }
  return starts;
}

}  // namespace singleindex
