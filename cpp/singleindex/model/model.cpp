#include "singleindex/model/model.hpp"

#include <cmath>
#include <map>

#include "singleindex/base/cross.hpp"
#include "singleindex/model/linearization.hpp"

namespace singleindex {
namespace {

// A step is shortened to a third this many times before the line search fails.
constexpr int kMaxTrials = 8;
// A fit that could still gain this little, in units of chi-squared, is a tenth of a standard error
// from the optimum.
constexpr double kNegligibleGain = 1e-2;

Vector combine(const Variables& variables, const Vector& coefs, Index rows) {
  require(width_of(variables) == coefs.size(), "theta must match the variables");
  Vector sum = Vector::Zero(rows);
  const double* coef = coefs.data();
  for (const Variable& variable : variables) {
    for (const auto& column : variable.values->colwise()) sum += *coef++ * column;
  }
  return sum;
}

// Any direction will do for an index that explains nothing.
Vector unit(const Vector& direction) {
  const bool usable = direction.squaredNorm() > 0 && direction.allFinite();
  return usable ? direction.normalized() : Vector::Ones(direction.size()).normalized();
}

// The variables' coefficients when `target` is regressed on them, `free` and a constant.
template <class Weigh>
Vector regress(const Vector& target, const MatrixView& free, const Variables& variables,
               Weigh weigh) {
  const Index first = free.cols() + 1, terms = first + width_of(variables);
  Matrix columns(target.size(), terms + 1);
  columns.leftCols(first) << free, Vector::Ones(target.size());
  write_values(variables, columns.middleCols(first, terms - first));
  columns.col(terms) = target;
  weigh(columns);
  const Matrix products = gram(columns);
  const Cholesky factor(products.topLeftCorner(terms, terms));
  return factor.solve(products.col(terms).head(terms)).tail(terms - first);
}

// The joins stay where they are on the scale of z. If they followed the index's quantiles, the
// misfit would have kinks that the step does not foresee.
Term turned(Term term, const Vector& change) {
  if (term.width() < 2) return term;
  const double norm = (term.theta + change).norm();
  term.theta = (term.theta + change) / norm;
  term.z = combine(term.variables, term.theta, term.z.size());
  term.link = term.link.of_multiple(1 / norm);
  return term;
}

}  // namespace

Term::Term(Vector index, Shape link_shape)
    : shape(std::move(link_shape)),
      link((shape.spline ? place_spline : place_polynomial)(index, shape.degree, shape.tails)),
      z(std::move(index)) {
  if (shape.only_degrees.empty()) return;
  link.center = 0;
  link.scale = 1;
}

Term::Term(Variables members, const Vector& direction, const Shape& link_shape, Index rows)
    : Term(combine(members, unit(direction), rows), members.empty() ? Shape{0} : link_shape) {
  variables = std::move(members);
  theta = unit(direction);
}

Indices Term::columns() const {
  Indices all;
  for (const Variable& variable : variables) all.push_back(variable.column);
  return all;
}

void Term::basis(int derivative, Eigen::Ref<Matrix> out) const {
  link.basis(z, derivative, out);
  for (Index k = 1; k <= link.degree() && !shape.only_degrees.empty(); ++k) {
    if (!contains(shape.only_degrees, k)) out.col(k).setZero();
  }
}

Vector Term::slope() const {
  return variables.empty() ? Vector(Vector::Ones(z.size())) : link.evaluate(z, 1);
}

Vector Model::controls_part(const Problem& problem) const {
  Vector part = problem.controls * control_coefs;
  if (problem.absorbed) part += problem.absorbed->predict(effects);
  return part;
}

Model Model::with_last(Index t) const {
  Model model = *this;
  std::rotate(model.terms.begin() + t, model.terms.begin() + t + 1, model.terms.end());
  return model;
}

Variables Model::variables() const {
  std::map<Index, Variable> distinct;
  for (const Term& term : terms) {
    for (const Variable& variable : term.variables) distinct.emplace(variable.column, variable);
  }
  Variables all;
  for (const auto& [column, variable] : distinct) all.push_back(variable);
  return all;
}

Indices Model::columns() const {
  Indices all;
  for (const Variable& variable : variables()) all.push_back(variable.column);
  return all;
}

Vector Model::curves() const {
  Vector sum = Vector::Zero(last().z.size());
  for (const Term& term : terms) sum += term.link.evaluate(term.z);
  return sum;
}

Index Model::linear_size() const {
  Index size = control_coefs.size();
  for (const Term& term : terms) size += term.link.coefs.size();
  return size;
}

Vector Model::linear_coefs() const {
  Vector coefs(linear_size());
  Index next = control_coefs.size();
  coefs.head(next) = control_coefs;
  for (const Term& term : terms) {
    coefs.segment(next, term.link.coefs.size()) = term.link.coefs;
    next += term.link.coefs.size();
  }
  return coefs;
}

void Model::design(const Problem& problem, Eigen::Ref<Matrix> out) const {
  Index next = problem.controls.cols();
  out.leftCols(next) = problem.controls;
  for (const Term& term : terms) {
    term.basis(0, out.middleCols(next, term.link.coefs.size()));
    next += term.link.coefs.size();
  }
}

Model Model::constant(const Problem& problem) {
  return fit(problem, {Term({}, Vector(), {}, problem.rows())},
             Vector::Constant(problem.rows(), problem.family->start()));
}

Model Model::with(const Problem& problem, Term replacement, const DegreeChoice* choice) const {
  std::vector<Term> changed(terms.begin(), terms.end() - 1);
  changed.push_back(std::move(replacement));
  return fit(problem, std::move(changed), eta, choice);
}

Model Model::add(const Problem& problem, const Variable& variable, const Vector& theta,
                 const Shape& shape, const DegreeChoice* choice) const {
  Variables more = last().variables;
  more.push_back(variable);
  return with(problem, Term(std::move(more), theta, shape, problem.rows()), choice);
}

Model Model::drop(const Problem& problem, Index position, const Shape& shape,
                  const DegreeChoice* choice) const {
  Variables rest = last().variables;
  rest.erase(rest.begin() + position);
  // Rows count as far as the link responds to them.
  const Eigen::ArrayXd slope = last().slope().array() * problem.weights().array().sqrt();
  const Vector closest = regress(last().z, Matrix(problem.rows(), 0), rest,
                                 [&](Matrix& columns) { columns.array().colwise() *= slope; });
  return with(problem, Term(std::move(rest), closest, shape, problem.rows()), choice);
}

Linearization Model::linearize(const Problem& problem) const { return {problem, *this}; }

Model Model::refit(const Problem& problem, int max_steps) const {
  Model model = *this;
  const auto can_turn = [](const Term& term) { return term.width() > 1; };
  if (std::none_of(terms.begin(), terms.end(), can_turn)) return model;
  for (int step = 0; step < max_steps; ++step) {
    const Linearization near(problem, model);
    const double fall = near.coordinates.squaredNorm();
    const double expected = fall / problem.family->dispersion(model.deviance);
    if (expected <= problem.tolerance || fall <= kExactFit) return model;

    const std::vector<Vector> changes = near.index_steps(near.coordinates);
    // The linearisation means nothing once an index has turned by more than 45 degrees.
    double share = 1;
    for (Index t = 0; t < length(terms); ++t) {
      const Term& term = model.terms[t];
      const double moved = combine(term.variables, changes[t], problem.rows()).norm();
      if (share * moved > term.z.norm()) share = term.z.norm() / moved;
    }
    const bool close = expected < std::max(kNegligibleGain, problem.tolerance) ||
                       model.deviance <= kExactFit * problem.rows();
    double gain = 0;
    for (int trial = 0; trial < (close ? 2 : kMaxTrials) && gain <= 0; ++trial, share /= 3) {
      std::vector<Term> moved;
      for (Index t = 0; t < length(terms); ++t) {
        moved.push_back(turned(model.terms[t], share * changes[t]));
      }
      Model next = fit(problem, std::move(moved), model.eta);
      gain = next.misfit < model.misfit ? model.misfit - next.misfit : 0;
      if (gain > 0) model = std::move(next);
    }
    if (gain == 0 && !close) model.stop = Stop::kLineSearchFailed;
    if (gain <= problem.tolerance) return model;
    if (step + 1 == max_steps && gain > kNegligibleGain) model.stop = Stop::kIterationLimit;
  }
  return model;
}

Vector linear_direction(const Problem& problem, const Variables& variables, const Vector& eta) {
  const WorkingProblem working(problem, eta);
  return regress(eta + working.residual, problem.controls, variables,
                 [&](Matrix& columns) { working.weigh(columns); });
}

}  // namespace singleindex
