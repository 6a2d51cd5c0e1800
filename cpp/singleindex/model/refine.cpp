#include "singleindex/model/refine.hpp"

#include <cmath>
#include <set>

#include "singleindex/base/cholesky.hpp"
#include "singleindex/base/cross.hpp"
#include "singleindex/model/ends.hpp"

namespace singleindex {
namespace {

constexpr int kMaxRounds = 6;
constexpr int kMaxSteps = 100;
constexpr Index kBand = 512;
// In units of chi-squared. Within this, the simpler tails win.
constexpr double kShapeTie = 1e-2;
// A fit that has gained less would choose the same shapes again.
constexpr double kNotableGain = 1;
// The degrees of freedom of the splines that are tried, up to about twice the best so far.
constexpr Index kSplineSizes[] = {4, 6, 9, 13, 19, 28};
// Under Huber's loss, the weight of a row that is 13 deviations out.
constexpr double kIgnored = 0.1;
// A row whose leverage is closer than this to 1 is one that the link passes through.
constexpr double kInterpolated = 1e-7;

// Whether the loss all but ignores the row at an end of the index. A polynomial would bend to it.
bool ends_in_outlier(const Problem& problem, const Model& model) {
  if (problem.family->quadratic() || !problem.family->traits().additive) return false;
  Index first, last;
  model.last().z.minCoeff(&first);
  model.last().z.maxCoeff(&last);
  const Vector weights = problem.family->derivatives(model.eta).working;
  return std::min(weights[first], weights[last]) < kIgnored;
}

std::vector<Tails> tails_to_try(const Problem& problem, const Model& model,
                                const RefineOptions& options) {
  if (options.polynomial_tails) return {Tails::kPolynomial};
  std::vector<Tails> all;
  if (options.robust_degree || !ends_in_outlier(problem, model)) all.push_back(Tails::kPolynomial);
  all.push_back(Tails::kLinear);
  const Vector& z = model.last().z;
  const Interval tame = fences(z);
  if (z.minCoeff() < tame.lower || z.maxCoeff() > tame.upper) all.push_back(Tails::kFenced);
  return all;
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
// squares from `eta` and one factorisation serve all. Leaving out already charges 2 of BIC's log n.
// Of a spline's values, only the last has a meaning.
Vector criteria(const Problem& problem, const Term& term, const Vector& eta,
                const RefineOptions& options) {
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
  // By bands of rows, which stay in the cache.
  for (Index i = 0; i < axes.rows(); i += kBand) {
    auto band = axes.middleRows(i, std::min(kBand, axes.rows() - i));
    for (Index k = size - 1; k >= 0; --k) {
      band.col(k) *= root(k, k);
      band.col(k).noalias() += band.leftCols(k) * root.col(k).head(k);
    }
  }

  const Vector target = eta + working.residual;
  Eigen::ArrayXd residual = working.weighed(target), free = Eigen::ArrayXd::Ones(problem.rows());
  const Vector coordinates = cross(axes, residual.matrix());
  const bool whitened = working.whitening.whitens();
  const double base =
      whitened ? problem.deviance(eta) - working.weighed(working.residual).squaredNorm() : 0;
  // An interpolated row says nothing of its error, which may then be anything.
  const double worst = family.response().maxCoeff() - family.response().minCoeff();
  const Eigen::ArrayXd per_root = working.root.cwiseInverse();
  Eigen::ArrayXd values = Vector::Zero(size - first), variances = Vector::Ones(size - first);
  Eigen::ArrayXd errors, before;  // The second is what is free of the controls and the constant.
  const bool squares = whitened || (family.quadratic() && problem.spread.size() == 0);
  for (Index k = 0; k < size; ++k) {
    residual -= coordinates[k] * axes.col(k).array();
    free -= axes.col(k).array().square();
    if (k == first) before = free;
    if (k < first || (term.shape.spline && k + 1 < size)) continue;
    errors = residual / free;
    if (free.minCoeff() <= kInterpolated) errors = (free > kInterpolated).select(errors, worst);
    if (options.robust_degree && k > first) {
      const auto noise = residual * errors;
      variances[k - first] =
          ((before - free) * noise).sum() / family.dispersion(noise.sum()) / (k - first);
    }
    values[k - first] =
        working.whitening.misfit +
        family.misfit(squares ? base + errors.square().sum()
                              : problem.deviance(target.array() - errors * per_root));
  }
  const Eigen::ArrayXd bic = std::log(family.effective_rows()) *
                             design_effects(problem, axes.rightCols(size - first), residual);
  // Fixed effects use up rows, and each row that is left shows a larger gain.
  const double kept = 1 - static_cast<double>(problem.absorbed_rank()) / problem.rows();
  const Eigen::ArrayXd penalties = (bic / kept - 2).max(1.0);
  for (Index k = 1; k < values.size(); ++k)
    values[k] += std::max(variances[k], 1.0) * penalties.segment(1, k).sum();
  return values;
}

double criterion(const Problem& problem, const Term& term, const Vector& eta,
                 const RefineOptions& options) {
  return criteria(problem, term, eta, options)[term.link.degree()];
}

// A curve through more points than a lone variable has values would only fit its filled gaps.
Index determined_degree(const Term& term, Index most) {
  if (term.width() != 1 || !term.variables[0].gaps) return most;
  const Indices& gaps = *term.variables[0].gaps;
  std::set<double> values;
  for (Index i = 0; i < term.z.size() && length(values) <= most; ++i) {
    if (!std::binary_search(gaps.begin(), gaps.end(), i)) values.insert(term.z[i]);
  }
  return length(values) - 1;
}

Shape choose_shape(const Problem& problem, const Model& current, RefineOptions options) {
  const Term& term = current.last();
  if (const Index most = determined_degree(term, options.highest_degree);
      most < options.highest_degree) {
    options.highest_degree = std::max(most, options.lowest_degree);
    options.most_spline_freedom = 0;
  }
  Shape best = term.shape;
  double least = kInfinity;
  for (const Tails tails : tails_to_try(problem, current, options)) {
    const Vector values =
        criteria(problem, Term(term.z, {options.highest_degree, tails, options.only_degrees}),
                 current.eta, options);
    for (Index degree = options.lowest_degree; degree < values.size(); ++degree) {
      if (!(values[degree] < least - kShapeTie)) continue;
      least = values[degree];
      best = {degree, tails, options.only_degrees};
    }
  }
  const Tails tails = best.tails == Tails::kFenced ? Tails::kFenced : Tails::kLinear;
  for (const Index size : kSplineSizes) {
    if (size > std::min(options.most_spline_freedom, 2 * best.degree + 2)) break;
    const Shape shape{size, tails, {}, true};
    const double value = criterion(problem, Term(term.z, shape), current.eta, options);
    if (value < least - kShapeTie) {
      least = value;
      best = shape;
    }
  }
  return best;
}

// Given the other terms as they are.
Shape choose_shape(const Problem& problem, const Model& model, Index t,
                   const RefineOptions& options) {
  const Term& term = model.terms[t];
  if (term.size() == 0) return term.shape;
  if (length(model.terms) == 1) return choose_shape(problem, model, options);
  const Vector others = model.curves() - term.link.evaluate(term.z);
  Problem rest = problem;
  rest.family = with_offset(problem.family, others);
  return choose_shape(rest, Model{{term}, model.control_coefs, model.eta - others}, options);
}

class Refiner {
 public:
  Refiner(Problem problem, const RefineOptions& options)
      : problem_(std::move(problem)), options_(options) {}

  Fit run(Model model) {
    model = alternate(std::move(model));
    const Variables variables = model.last().variables;
    const bool rivalled =
        length(model.terms) == 1 && model.last().width() > 1 && !model.last().shape.straight();
    if (options_.move_index && options_.lowest_degree == 1 && rivalled) {
      const Vector direction = linear_direction(problem_, variables, model.eta);
      Model line = model.with(problem_,
                              Term(variables, direction, {1, Tails::kPolynomial}, problem_.rows()));
      if (criterion(problem_, line.last(), line.eta, options_) <
          criterion(problem_, model.last(), model.eta, options_))
        model = alternate(std::move(line));
    }
    for (Index t = 0; t < length(model.terms) && !options_.polynomial_tails; ++t) {
      Term& term = model.terms[t];
      term.link = with_tangent_ends(term.link, term.z);
      if (term.link.degree() > 1) term.link = cap_predictor(problem_, model.with_last(t));
    }
    return {std::move(problem_), std::move(model)};
  }

 private:
  Model alternate(Model model) {
    bool moved = true;
    for (int round = 0; round < kMaxRounds; ++round) {
      const SharedFamily rescaled = problem_.family->rescaled(model.eta);
      if (rescaled) problem_.family = rescaled;
      std::vector<Term> terms;
      bool changed = round == 0 || rescaled;
      for (Index t = 0; t < length(model.terms); ++t) {
        const Term& term = model.terms[t];
        terms.push_back(moved ? term.with_shape(choose_shape(problem_, model, t, options_)) : term);
        changed = changed || !(terms[t].shape == term.shape);
      }
      if (!changed) break;
      double before = problem_.family->misfit(problem_.deviance(model.eta));
      model = Model::fit(problem_, std::move(terms), model.eta);
      // Under least squares, the choice of a lone link depends on its index alone.
      if (problem_.family->quadratic() && length(model.terms) == 1) before = model.misfit;
      if (options_.move_index) model = model.refit(problem_, kMaxSteps);
      moved =
          !problem_.dependence->independent() || std::abs(before - model.misfit) >= kNotableGain;
    }
    return model;
  }

  Problem problem_;
  const RefineOptions& options_;
};

}  // namespace

Fit refine(Problem problem, const Model& start, const RefineOptions& options) {
  require(1 <= options.lowest_degree && options.lowest_degree <= options.highest_degree,
          "the range of degrees is empty");
  return Refiner(std::move(problem), options).run(start);
}

Fit refine(Problem problem, const std::vector<Variables>& indices, const Vector& theta,
           const RefineOptions& options) {
  const Shape shape{
      std::min(std::max(options.start_degree, options.lowest_degree), options.highest_degree),
      options.polynomial_tails ? Tails::kPolynomial : Tails::kFenced, options.only_degrees};
  std::vector<Term> terms;
  Index first = 0;
  for (const Variables& variables : indices) {
    require(first + width_of(variables) <= theta.size(), "theta must match the variables");
    terms.emplace_back(variables, theta.segment(first, width_of(variables)), shape, problem.rows());
    first += terms.back().width();
  }
  require(!terms.empty() && first == theta.size(), "theta must match the variables");
  const Vector eta = Vector::Constant(problem.rows(), problem.family->start());
  const Model start = Model::fit(problem, std::move(terms), eta);
  return refine(std::move(problem), start, options);
}

double link_criterion(const Fit& fit) {
  return criterion(fit.problem, fit.model.last(), fit.model.eta, {});
}

Fit undersmoothed(Fit fit, Index most_spline_freedom) {
  std::vector<Term> terms;
  for (const Term& term : fit.model.terms) {
    Shape shape{term.shape.degree, term.shape.tails, {}, term.shape.spline};
    // A line or parabola gets two more degrees, because an odd or even link gains only from every
    // second. A link that needed more may have a kink, whose bias falls slowly.
    const Index doubled = std::min(2 * shape.degree + 4, most_spline_freedom);
    shape.spline = shape.spline || (shape.degree > 2 && doubled > shape.degree + 2);
    shape.degree = std::max(shape.degree + 2, shape.spline ? doubled : 0);
    // Where the mean saturates, the data do not pin down a polynomial's tail at all.
    const bool saturates = std::isfinite(fit.problem.family->predictor_bound());
    if (shape.tails == Tails::kPolynomial && (saturates || shape.spline))
      shape.tails = Tails::kLinear;
    terms.push_back(term.with_shape(shape));
  }
  fit.model = Model::fit(fit.problem, std::move(terms), fit.model.eta);
  // The predictor is not capped: intervals come from these links, and must reach any true odds.
  for (Term& finer : fit.model.terms) finer.link = with_tangent_ends(finer.link, finer.z);
  return fit;
}

Fit refitted(Problem problem, const Model& model) {
  Model next = Model::fit(problem, model.terms, model.eta).refit(problem, kMaxSteps);
  return {std::move(problem), std::move(next)};
}

Fit with_control_coefs(const Fit& fit, const Vector& coefs) {
  require(coefs.size() == fit.problem.controls.cols(),
          "there must be one coefficient for each control");
  const Vector offset = fit.problem.controls * coefs;
  Problem rest = fit.problem;
  rest.family = with_offset(rest.family, offset);
  rest.controls.resize(rest.rows(), 0);
  Model start = fit.model;
  start.eta -= fit.problem.controls * start.control_coefs;
  Model model = refitted(std::move(rest), start).model;
  model.eta += offset;
  model.control_coefs = coefs;
  return {fit.problem, std::move(model)};
}

}  // namespace singleindex
