#include "singleindex/search/entry_test.hpp"

#include <cmath>
#include <numeric>

#include "singleindex/base/cross.hpp"
#include "singleindex/base/quantile.hpp"
#include "singleindex/search/permutation.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

bool settles(double statistic, const TestOptions& options) {
  return options.critical_value > 0 && statistic >= options.critical_value;
}

// For a variable with most of its spread in one unit. That unit's residual is the k-th largest with
// chance 1 / n, and charging k² / n keeps the sum over k near that. The other units' correlation is
// independent evidence.
double single_unit_pvalue(const Vector& a, const Vector& b, const Vector& residuals) {
  Index furthest;
  if (2 * a.cwiseAbs2().maxCoeff(&furthest) < a.squaredNorm()) return 1;
  const double rank = (residuals.array().abs() >= std::abs(residuals[furthest])).count();
  Indices others(a.size());
  std::iota(others.begin(), others.end(), 0);
  others.erase(others.begin() + furthest);
  const Vector rest = a(others).array() - a(others).mean();
  const double z = std::copysign(std::sqrt(permutation_statistic(rest, b(others))),
                                 rest.dot(b(others)) * a[furthest] * b[furthest]);
  return square(rank) / a.size() * std::erfc(z / std::sqrt(2.0)) / 2;
}

}  // namespace

double on_one_line(double value, Freedom freedom) {
  return on_one_freedom(value, freedom.total()) +
         2 * freedom.bends * std::log(tuning::kDegreeShare);
}

Problem for_testing(Problem problem, const Model& model, const TestOptions& options) {
  problem.whitens = true;
  problem.family = problem.family->scoring();
  // An exposure or a control alone changes a count's variance, and not always as the family says.
  // But a count that stops at one event also ends its exposure, so no weight may depend on that.
  const auto y = problem.family->response().array();
  const bool varies = problem.family->traits().variance_power > 0
                          ? (y > 0 && y < y.maxCoeff()).any()
                          : model.last().size() > 0;
  if (!options.variance_weights || !varies) return problem;
  // The residuals' size, as a line in the fitted mean. It does not depend on the candidate, so a
  // wrong line costs power and not validity.
  const Derivatives at = problem.family->derivatives(model.eta);
  const Eigen::ArrayXd sizes = at.score.cwiseAbs().cwiseQuotient(at.working.cwiseSqrt());
  const Vector mean = problem.family->mean(model.eta, 0);
  const Interval central = central_range(mean, tuning::kWinsorizedShare);
  Eigen::ArrayXd level = mean.cwiseMax(central.lower).cwiseMin(central.upper);
  level -= level.mean();
  // Far rows do not set the slope, but follow it: their own few residuals say too little.
  const Eigen::ArrayXd centred = mean.array() - mean.mean();
  const double whole = (level * centred).sum() * sizes.mean();
  if (whole <= kExactFit) return problem;
  problem.spread = (1 + (level * sizes).sum() / whole * centred).max(tuning::kLeastSpread);
  return problem;
}

void Evidence::merge(const Evidence& other) {
  statistic = std::max(statistic, other.statistic);
  sandwich = std::max(sandwich, other.sandwich);
  single_unit = std::min(single_unit, other.single_unit);
}

EntryTest::EntryTest(Problem problem, const Model& without, const TestOptions& options)
    : problem_(for_testing(std::move(problem), without, options)),
      model_(without),
      options_(options),
      near_(problem_, without),
      residual_(near_.outside(near_.residual)) {}

// Under fixed effects, a unit in which the variable is constant says nothing of it.
Indices EntryTest::informative(const Eigen::ArrayXd& squares) const {
  const double least = problem_.absorbed ? kDistinct * squares.mean() : -1;
  Indices units;
  units.reserve(squares.size());
  for (Index k = 0; k < squares.size(); ++k) {
    if (squares[k] > least) units.push_back(k);
  }
  return units;
}

EntryTest::TTest EntryTest::t_test(const Vector& change, const Dependence& dependence) const {
  const Vector whole = near_.working.weighed(change), u = near_.outside(whole);
  if (!(u.squaredNorm() > kDistinct * whole.squaredNorm())) return {};
  // A model that fits exactly leaves only rounding error to explain.
  if (model_.deviance <= kExactFit * problem_.rows()) return {};
  const Eigen::ArrayXd scores = dependence.pool(u.cwiseProduct(residual_));
  const Eigen::ArrayXd sizes = dependence.pool(u.cwiseAbs2());
  const Eigen::ArrayXd per_size = (sizes > 0).select(sizes.inverse(), 0);

  // Each unit gives one residual along u, less what the model has fitted of it.
  double used = near_.factor.rank();
  if (sizes.size() < u.size()) {
    const Matrix inside = dependence.pool(u.asDiagonal() * near_.jacobian.values);
    used = (near_.factor.whiten(inside.transpose()).colwise().squaredNorm() * per_size.matrix())(0);
  }
  if (problem_.absorbed) used += 1.0 * problem_.absorbed->crossed_rank() * sizes.size() / u.size();
  const double units = length(informative(sizes));
  const double free = units * (1 - used / sizes.size()), total = sizes.sum(),
               explained = square(scores.sum());
  if (free <= 1) return {};
  const Eigen::ArrayXd misses = (scores - scores.sum() / total * sizes).square();
  const double rounding = square(kExactFit) * explained + std::numeric_limits<double>::min();
  const double classical = total * (misses * per_size).sum() / (free - 1);
  const double robust = (misses / (1 - sizes / total).max(kExactFit)).sum() * units / free;
  const double sandwich = explained / (robust + rounding);
  const double effective = std::min(square(total) / sizes.square().sum(), free);
  return {from_t(explained / (classical + rounding), free - 1), from_t(sandwich, effective - 1),
          sandwich, free, units};
}

Matrix EntryTest::within(Matrix columns) const {
  if (problem_.absorbed)
    Demeaning(problem_.absorbed, Vector::Ones(columns.rows()), kDistinct).residualize(columns);
  return columns;
}

Matrix EntryTest::whitened(Matrix columns) const {
  problem_.dependence->whiten(near_.working.whitening, columns);
  return columns;
}

const EntryTest::Regressors& EntryTest::regressors() const {
  if (regressors_) return *regressors_;
  const Index first = problem_.controls.cols() + 1;
  Matrix columns(problem_.rows(), first + model_.last().width());
  columns.leftCols(first) << Vector::Ones(problem_.rows()), problem_.controls;
  write_values(model_.last().variables, columns.rightCols(model_.last().width()));
  columns = within(std::move(columns));
  Cholesky factor(gram(whitened(columns)));
  const Cholesky plain = problem_.dependence->independent() ? factor : Cholesky(gram(columns));
  const Vector squares =
      (near_.jacobian.slope.array() * near_.working.root.array() * residual_.array()).square();
  const auto outside = [&](const Vector& values) -> Vector {
    const Vector own = within(values);
    return own - columns * plain.solve(cross(columns, own));
  };
  Vector variances = squares - outside(squares);
  if (options_.row_sizes) {
    const Vector sizes = outside(options_.row_sizes());
    variances += sizes.dot(squares) / (sizes.squaredNorm() + kDistinct) * sizes;
  }
  variances /= squares.mean() + std::numeric_limits<double>::min();
  return regressors_.emplace(Regressors{std::move(columns), std::move(factor), variances});
}

Vector EntryTest::unpredicted(const Vector& x) const {
  const Regressors& known = regressors();
  const Vector own = within(x);
  Vector twice = whitened(own);
  problem_.dependence->whiten_transposed(near_.working.whitening, twice);
  return own - known.columns * known.factor.solve(cross(known.columns, twice));
}

std::vector<const EntryTest*> EntryTest::versions() const {
  if (!options_.unwhitened_test || !problem_.dependence->clustered() ||
      !near_.working.whitening.whitens())
    return {this};
  if (!unwhitened_) {
    Problem plain = problem_;
    plain.whitening = Whitening{};
    // Unwhitened, a cluster's residual along x grows with its mean of x, so they do not permute.
    TestOptions t_alone = options_;
    t_alone.permutation_test = false;
    unwhitened_ = std::make_unique<EntryTest>(std::move(plain), model_, t_alone);
  }
  return {this, unwhitened_.get()};
}

Evidence EntryTest::of(const MatrixView& x) const {
  Evidence evidence = of_step(x);
  if (settles(evidence.statistic, options_) || versions().back() == this) return evidence;
  const Evidence plain = unwhitened_->of_step(x);
  const double statistic = plain.statistic + 2 * std::log(tuning::kUnwhitenedShare);
  if (statistic > evidence.statistic) evidence.merge({statistic, plain.sandwich});
  return evidence;
}

Evidence EntryTest::of_step(const MatrixView& x) const {
  if (x.cols() == 1) return of(x, near_.jacobian.slope.cwiseProduct(x.col(0)), {});
  const Linearization::Extension step = near_.extension(x);
  const Vector scored = x * step.coefs;
  return of(scored, near_.jacobian.slope.cwiseProduct(scored), {std::max<Index>(step.rank - 1, 0)});
}

double EntryTest::t_statistic(const Vector& term) const {
  double least = kInfinity;
  for (const Dependence* pooling : problem_.dependence->poolings()) {
    const TTest t = t_test(term, *pooling);
    least = std::min({least, t.classical, t.robust});
  }
  return least;
}

Evidence EntryTest::of(const Vector& x, const Vector& change, Freedom freedom) const {
  Evidence least{kInfinity, kInfinity, 0};
  for (const Dependence* pooling : problem_.dependence->poolings()) {
    const Evidence own = of(x, change, freedom, *pooling);
    least = {std::min(least.statistic, own.statistic), std::min(least.sandwich, own.sandwich),
             std::max(least.single_unit, own.single_unit)};
  }
  return least;
}

Evidence EntryTest::of(const Vector& x, const Vector& change, Freedom freedom,
                       const Dependence& dependence) const {
  const TTest t = t_test(change, dependence);
  // Bartlett's correction, for the units that scoring the levels has used up.
  const double left = t.free > freedom.levels + 1 ? 1 - freedom.levels / (2 * t.free) : 0;
  const auto adjusted = [&](double value) { return on_one_line(left * value, freedom); };
  Evidence evidence{0, on_one_freedom(left * t.sandwich, freedom.total())};
  if (options_.t_test) evidence.statistic = adjusted(std::min(t.classical, t.robust));
  if (!options_.permutation_test || settles(evidence.statistic, options_)) return evidence;
  if (adjusted(t.classical) < options_.critical_value / tuning::kDoubt) return evidence;

  // Each unit's score is the product of its size of x, signed, and of its residual along x.
  Vector own = unpredicted(x);
  Vector moved = near_.jacobian.slope.cwiseProduct(own);
  // Projecting again would not change the sum, but would mix the rows.
  moved = problem_.dependence->independent() ? moved.cwiseProduct(near_.working.root)
                                             : near_.working.weighed(moved);
  const Vector scores = dependence.pool(moved.cwiseProduct(residual_));
  problem_.dependence->whiten(near_.working.whitening, own);
  const Eigen::ArrayXd squares = dependence.pool(own.cwiseAbs2()), sums = dependence.pool(own);
  const Indices units = informative(squares);
  if (units.empty()) return evidence;
  Vector a = squares(units).sqrt(), b(a.size());
  for (Index k = 0; k < a.size(); ++k) {
    // A unit's sum is zero if it has a fixed effect, and then either sign will do.
    const double sum = sums[units[k]];
    if (square(sum) > kDistinct * square(a[k]) ? sum < 0 : k % 2 == 1) a[k] = -a[k];
    b[k] = a[k] != 0 ? scores[units[k]] / a[k] : 0;
  }
  // Shuffling understates the score's variance if x varies most where the noise does, as a SNP may
  // in one of two populations.
  const double unequal = own.cwiseAbs2().dot(regressors().variances) / own.squaredNorm();
  const double permuted = t.free / t.units * permutation_statistic(a, b) / std::max(1.0, unequal);
  evidence.statistic = std::max(evidence.statistic, adjusted(permuted));
  // A fitted curve is furthest out where it chose to be, so only a column has this test.
  if (freedom.total() == 1 && evidence.statistic < options_.critical_value &&
      t.classical >= options_.critical_value) {
    const Vector plain = dependence.pool(residual_.cwiseQuotient(near_.working.root));
    evidence.single_unit = single_unit_pvalue(a, b, plain(units));
  }
  return evidence;
}

Evidence EntryTest::of(const Model& with, Index position) const {
  const Term& term = with.last();
  const Matrix& x = *term.variables[position].values;
  if (!problem_.family->is_gain(model_.eta, with.eta)) return {0, 0, 1, true};
  // The levels of a lone category fit any curve.
  if (term.size() == 1 && x.cols() > 1) return of(x);
  if (term.size() > 1) {
    const Index first = width_of({term.variables.begin(), term.variables.begin() + position});
    const Vector scored =
        x.cols() > 1 ? Vector(x * term.theta.segment(first, x.cols())) : Vector(x);
    Evidence evidence = of(scored, with.eta - model_.eta, {x.cols() - 1});
    evidence.statistic = std::max(evidence.statistic - options_.refit_handicap, 0.0);
    if (!settles(evidence.statistic, options_) || evidence.sandwich < tuning::kMeanCheck) {
      evidence.merge(of(x));
    }
    return evidence;
  }
  // Without its only variable the index is gone, so the whole curve is on trial, or the line.
  const Vector curve = term.link.evaluate(term.z);
  Evidence evidence = of(x);
  evidence.merge(of(curve, curve, {0, std::max<Index>(term.link.degree() - 1, 0)}));
  return evidence;
}

Evidence evidence_for(const Problem& problem, const Model& model, Index position,
                      const TestOptions& options) {
  const Model rough = model.drop(problem, position, model.last().shape);
  const Evidence first = EntryTest(problem, rough, options).of(model, position);
  // The test projects out the Jacobian, and so is right to first order without a refit.
  if (settles(first.statistic / tuning::kDoubt, options)) return first;
  const Model refitted = rough.refit(problem, tuning::kSteps);
  Evidence evidence =
      rough.last().width() < 2 ? first : EntryTest(problem, refitted, options).of(model, position);
  if (!problem.whitens || problem.dependence->independent() || problem.dependence->known())
    return evidence;

  // Without a variable that cointegrates, the residuals have a unit root, and differences show
  // little. So it is also tested under the larger model's whitening. Under the null that would
  // be too kind, so the likelihood ratio must agree. Its tail is Dickey and Fuller's, which is
  // under that of twice a chi-squared.
  Problem larger = problem;
  larger.whitening = WorkingProblem(problem, model.eta).whitening;
  Evidence other = EntryTest(larger, refitted, options).of(model, position);
  const Index bends = rough.last().size() > 0 ? 0 : model.last().link.degree() - 1;
  const Index levels = model.last().variables[position].width() - 1;
  const double ratio = on_one_line((refitted.misfit - model.misfit) / 2, {levels, bends});
  if (ratio >= options.critical_value)
    evidence.merge({std::min(other.statistic, ratio), other.sandwich});
  return evidence;
}

Vector test_statistics(const Fit& fit, const TestOptions& options) {
  const auto& [problem, model] = fit;
  const Indices columns = model.columns();
  Vector statistics(length(columns));
  for (Index j = 0; j < statistics.size(); ++j) {
    const auto position = [&](const Term& term) {
      const Indices own = term.columns();
      return std::find(own.begin(), own.end(), columns[j]) - own.begin();
    };
    const auto holds = [&](const Term& term) { return position(term) < term.size(); };
    const auto first = [&](const Model& of) {
      return std::find_if(of.terms.begin(), of.terms.end(), holds) - of.terms.begin();
    };
    Model rest = model.with_last(first(model));
    if (std::count_if(model.terms.begin(), model.terms.end(), holds) == 1) {
      statistics[j] = evidence_for(problem, rest, position(rest.last()), options).statistic;
      continue;
    }
    // It leaves every index at once.
    Index freedom = 0;
    while (first(rest) < length(rest.terms)) {
      rest = rest.with_last(first(rest));
      const Term& term = rest.last();
      freedom +=
          term.variables[position(term)].width() + (term.size() == 1) * (term.link.degree() - 1);
      rest = rest.drop(problem, position(term), term.shape);
    }
    rest = rest.refit(problem, tuning::kSteps);
    statistics[j] = on_one_freedom(
        EntryTest(problem, rest, options).t_statistic(model.eta - rest.eta), freedom);
  }
  return statistics;
}

}  // namespace singleindex
