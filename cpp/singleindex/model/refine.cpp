#include "singleindex/model/refine.hpp"

#include <cmath>

#include "singleindex/base/cholesky.hpp"
#include "singleindex/base/cross.hpp"

namespace singleindex {
namespace {

constexpr int kMaxRounds = 6;
constexpr int kMaxSteps = 100;
// In units of chi-squared. Within this, the simpler tails win.
constexpr double kShapeTie = 1e-2;
// A row whose leverage is closer than this to 1 is one that the link passes through.
constexpr double kInterpolated = 1e-7;

std::vector<Tails> tails_to_try(const Vector& z, const RefineOptions& options) {
  if (options.polynomial_tails) return {Tails::kPolynomial};
  const Interval tame = fences(z);
  if (z.minCoeff() >= tame.lower && z.maxCoeff() <= tame.upper) {
    return {Tails::kPolynomial, Tails::kLinear};
  }
  return {Tails::kPolynomial, Tails::kLinear, Tails::kFenced};
}

// By how much dependence inflates the variance of each term's coefficient, if the fit does not
// whiten. `noise` is the weighed residual.
Eigen::ArrayXd design_effects(const Problem& problem, const MatrixView& axes, const Vector& noise) {
  if (problem.whitens || problem.dependence->independent()) return Vector::Ones(axes.cols());
  const Matrix scores = noise.asDiagonal() * axes;
  const Eigen::ArrayXd by_row = scores.colwise().squaredNorm();
  const Eigen::ArrayXd by_unit = problem.dependence->pool(scores).colwise().squaredNorm();
  return (by_unit > by_row).select(by_unit / by_row, 1);
}

// BIC for each degree up to the term's. It is on leave-one-out errors, because in-sample ones would
// reward a polynomial for bending to one far row. The degrees are nested, so one step of least
// squares from `eta` and one factorisation serve all.
//
// Leaving out already charges 2 of BIC's log n.
Vector criteria(const Problem& problem, const Term& term, const Vector& eta, bool robust) {
  const Family& family = *problem.family;
  const Index first = problem.controls.cols(), size = first + term.link.coefs.size();
  const WorkingProblem working(problem, eta);
  Matrix axes(problem.rows(), size);
  axes.leftCols(first) = problem.controls;
  term.basis(0, axes.rightCols(size - first));
  working.weigh(axes);
  Matrix products = gram(axes);
  products.diagonal().array() += family.prior_precision();
  const Matrix root = Cholesky(products).inverse_root().transpose();
  for (Index k = size - 1; k >= 0; --k)
    axes.col(k) = axes.leftCols(k + 1) * root.col(k).head(k + 1);

  const Vector target = eta + working.residual;
  Eigen::ArrayXd residual = working.weighed(target), free = Eigen::ArrayXd::Ones(problem.rows());
  const Vector coordinates = cross(axes, residual.matrix());
  const bool whitened = working.whitening.parameter != 0;
  const double base =
      whitened ? problem.deviance(eta) - working.weighed(working.residual).squaredNorm() : 0;
  // An interpolated row says nothing of its error, which may then be anything.
  const double worst = family.response().maxCoeff() - family.response().minCoeff();
  const Eigen::ArrayXd per_root = working.root.cwiseInverse();
  Eigen::ArrayXd values(size - first), variances = Vector::Ones(size - first);
  for (Index k = 0; k < size; ++k) {
    residual -= coordinates[k] * axes.col(k).array();
    free -= axes.col(k).array().square();
    if (k < first) continue;
    const Eigen::ArrayXd errors = (free > kInterpolated).select(residual / free, worst);
    if (robust)
      variances[k - first] =
          (axes.col(k).array() * errors).square().sum() / family.dispersion(errors.square().sum());
    values[k - first] =
        working.whitening.misfit +
        family.misfit(whitened ? base + errors.square().sum()
                               : problem.deviance(target.array() - errors * per_root));
  }
  const Eigen::ArrayXd bic = std::log(family.effective_rows()) *
                             design_effects(problem, axes.rightCols(size - first), residual);
  const Eigen::ArrayXd penalties = variances.max(1.0) * (bic - 2).max(1.0);
  for (Index k = 1; k < values.size(); ++k) values[k] += penalties.segment(1, k).sum();
  return values;
}

Model with_shape(const Problem& problem, const Model& model, const Shape& shape) {
  const Term& term = model.last();
  return model.with(problem, Term(term.variables, term.theta, shape, problem.rows()));
}

class Refiner {
 public:
  Refiner(Problem problem, const RefineOptions& options)
      : problem_(std::move(problem)), options_(options) {}

  Fit run(const Variables& variables, const Vector& theta) {
    const Shape start{
        std::clamp(options_.start_degree, options_.lowest_degree, options_.highest_degree),
        options_.polynomial_tails ? Tails::kPolynomial : Tails::kFenced, options_.only_degrees};
    Model model =
        alternate(Model::fit(problem_, {Term(variables, theta, start, problem_.rows())},
                             Vector::Constant(problem_.rows(), problem_.family->start())));
    const Shape& shape = model.last().shape;
    const bool is_line = shape.degree == 1 && shape.tails != Tails::kFenced;
    if (options_.move_index && options_.lowest_degree == 1 && length(variables) > 1 && !is_line) {
      const Vector direction = linear_direction(problem_, variables, model.eta);
      Model line = model.with(problem_,
                              Term(variables, direction, {1, Tails::kPolynomial}, problem_.rows()));
      if (criterion(line) < criterion(model)) model = alternate(std::move(line));
    }
    if (!options_.polynomial_tails) {
      Term& term = model.terms.back();
      term.link = with_safe_ends(term.link, term.z);
      term.link = cap_predictor(problem_, model);
    }
    return {std::move(problem_), std::move(model)};
  }

 private:
  double criterion(const Model& model) const {
    return criteria(problem_, model.last(), model.eta,
                    options_.robust_degree)[model.last().shape.degree];
  }

  Shape choose_shape(const Model& current) const {
    const Term& term = current.last();
    Shape best = term.shape;
    double least = kInfinity;
    for (const Tails tails : tails_to_try(term.z, options_)) {
      const Vector values =
          criteria(problem_, Term(term.z, {options_.highest_degree, tails, options_.only_degrees}),
                   current.eta, options_.robust_degree);
      for (Index degree = options_.lowest_degree; degree < values.size(); ++degree) {
        if (!(values[degree] < least - kShapeTie)) continue;
        least = values[degree];
        best = {degree, tails, options_.only_degrees};
      }
    }
    return best;
  }

  Model alternate(Model model) {
    for (int round = 0; round < kMaxRounds; ++round) {
      const SharedFamily rescaled = problem_.family->rescaled(model.eta);
      if (rescaled) problem_.family = rescaled;
      const Shape& current = model.last().shape;
      const Shape shape = model.last().size() > 0 ? choose_shape(model) : current;
      const bool same = shape.degree == current.degree && shape.tails == current.tails;
      if (round > 0 && same && !rescaled) break;
      model = with_shape(problem_, model, shape);
      if (options_.move_index) model = model.refit(problem_, kMaxSteps);
    }
    return model;
  }

  Problem problem_;
  const RefineOptions& options_;
};

}  // namespace

Fit refine(Problem problem, const Variables& variables, const Vector& theta,
           const RefineOptions& options) {
  require(1 <= options.lowest_degree && options.lowest_degree <= options.highest_degree,
          "the range of degrees is empty");
  return Refiner(std::move(problem), options).run(variables, theta);
}

Fit with_degree(Fit fit, Index degree) {
  const Term& term = fit.model.last();
  const bool held = std::isfinite(term.link.held.width());
  // Where the mean saturates, the data do not pin down a polynomial's tail at all.
  const bool saturates = std::isfinite(fit.problem.family->predictor_bound());
  const Tails tails =
      saturates && term.shape.tails == Tails::kPolynomial ? Tails::kLinear : term.shape.tails;
  fit.model = with_shape(fit.problem, fit.model, {degree, tails});
  // The predictor is not capped: intervals come from this link, and must reach any true odds.
  Term& finer = fit.model.terms.back();
  if (held) finer.link = with_safe_ends(finer.link, finer.z);
  return fit;
}

Link cap_predictor(const Problem& problem, const Model& model) {
  Link link = model.last().link;
  if (!std::isfinite(problem.family->predictor_bound()) || link.degree() <= 1) return link;
  constexpr Index kPoints = 2048;
  const double bound = problem.family->predictor_bound() +
                       (problem.controls * model.control_coefs).lpNorm<Eigen::Infinity>();
  const Vector z = Vector::LinSpaced(kPoints, link.held.lower, link.held.upper);
  const Eigen::ArrayXd sizes = link.evaluate(z).cwiseAbs();
  Index first = 0, last = kPoints - 1;
  while (first < last && sizes[first] > bound && sizes[first + 1] > bound) ++first;
  while (first < last && sizes[last] > bound && sizes[last - 1] > bound) --last;
  // Both joins may lie on one side of the part that is left, which then is a tangent.
  link.held = {std::min(z[first], link.joins.upper), std::max(z[last], link.joins.lower)};
  link.joins = {std::max(link.joins.lower, link.held.lower),
                std::min(link.joins.upper, link.held.upper)};
  return link;
}

}  // namespace singleindex
