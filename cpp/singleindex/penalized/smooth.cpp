#include "singleindex/penalized/smooth.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <utility>

#include "singleindex/base/cholesky.hpp"
#include "singleindex/base/cross.hpp"
#include "singleindex/pass/query.hpp"

namespace singleindex {
namespace {

// These bound the work. Held-out accuracy on real tables hardly depends on them.
constexpr Index kMostCurves = 24, kPairedVariables = 10, kPairsPerStage = 8;
constexpr Index kMostFreedom = 18, kPairFreedom = 6;
constexpr int kUpdates = 8;
// The degrees of freedom that the variance of a part's kind counts for, beside its own.
constexpr double kPooling = 0.3;
// In ranking parts, a direction with this share of their variance counts half.
constexpr double kRankingRidge = 0.01;
// A term with less variance than this share of the noise's is left out.
constexpr double kNegligible = 5e-4;
constexpr int kMaxHalvings = 10;

// The spline's coefficients that give z itself.
Vector identity_coefs(const Link& link) {
  const Index last = link.knots.size() - 1;
  Vector coefs(link.coefs.size());
  for (Index k = 0; k < coefs.size(); ++k) {
    coefs[k] = 0;
    for (Index at = k - 2; at <= k; ++at)
      coefs[k] += link.knots[std::clamp<Index>(at, 0, last)] / 3;
  }
  coefs.tail(coefs.size() - 1).array() -= coefs[0];
  return coefs;
}

// Knots at the quantiles of z alone would crowd beside a common value, and the slope there be
// noise.
Vector with_even_steps(const Vector& z) {
  const Interval central = central_range(z, 0.01);
  Vector both(z.size() + z.size() / 2);
  both << z, Vector::LinSpaced(z.size() / 2, central.lower, central.upper);
  return both;
}

// An imputed value between its two is not a third.
bool is_indicator(const Variable& variable) {
  Eigen::ArrayXd x = variable.values->col(0);
  const double low = x.minCoeff(), high = x.maxCoeff();
  if (variable.gaps) x(*variable.gaps) = low;
  return (x == low || x == high).all();
}

double variance_of(const Vector& values) {
  return (values.array() - values.mean()).square().mean();
}

}  // namespace

// Every level has the same prior, the first too.
SmoothFit::Part SmoothFit::line(const Variable& variable, const Vector& weights) {
  const Matrix& x = *variable.values;
  Matrix map = Matrix::Ones(1, 1);
  if (x.cols() > 1) {
    map.resize(x.cols(), x.cols() + 1);
    map << -Vector::Ones(x.cols()), Matrix::Identity(x.cols(), x.cols());
    const Eigen::ArrayXd steps = x.colwise().maxCoeff() - x.colwise().minCoeff();
    map.array().colwise() *= (steps > 0).select(steps.inverse(), 0);
  }
  return {kLine, Term({variable}, Vector::Ones(x.cols()), {}, weights.size()), map};
}

// The part is orthogonal to a line in its index. It is empty if the index has too few values.
SmoothFit::Offer SmoothFit::curve(Kind kind, Variables variables, const Vector& theta,
                                  Index freedom) const {
  Term term(std::move(variables), theta, {}, problem_.rows());
  term.shape = {freedom, Tails::kLinear, {}, true};
  term.link = place_spline(with_even_steps(term.z), freedom, Tails::kLinear);
  const Index size = term.link.coefs.size();
  if (term.link.knots.size() == 0) return {};
  Matrix basis(problem_.rows(), size), lines = Matrix::Zero(size, 2);
  term.basis(0, basis);
  lines(0, 0) = 1;
  lines.col(1) = identity_coefs(term.link);

  const Matrix products = gram(basis) / problem_.rows();
  Matrix map = Matrix::Zero(size, size - 1);
  map.bottomRows(size - 1).triangularView<Eigen::Lower>().setOnes();
  const Matrix across = cross(lines, products);
  map -= lines * (across * lines).llt().solve(across * map);
  const double variance = cross(map, products * map).trace();
  if (!(variance > 1e-9)) return {};
  return {{kind, std::move(term), map / std::sqrt(variance)}};
}

Matrix SmoothFit::columns(const Part& part) const {
  if (part.kind == kLine) return *part.term.variables[0].values * part.map;
  Matrix basis(problem_.rows(), part.map.rows());
  part.term.basis(0, basis);
  return basis * part.map;
}

Vector SmoothFit::fitted(const Part& part, const Vector& coefs) const {
  return design_.middleCols(part.first, part.map.cols()) *
         coefs.segment(part.first, part.map.cols());
}

std::vector<SmoothFit::Offer> SmoothFit::curves() const {
  const auto freedom = std::min<Index>(3 + std::sqrt(problem_.rows()) / 2, kMostFreedom);
  std::vector<Offer> offers;
  for (const Part& part : parts_) {
    if (part.term.width() > 1 || is_indicator(part.term.variables[0])) continue;
    offers.push_back(curve(kCurve, part.term.variables, Vector::Ones(1), freedom));
  }
  return offers;
}

// Among the variables with the largest effects. A category stands for its levels' fitted values.
std::vector<SmoothFit::Offer> SmoothFit::pairs() const {
  std::vector<Candidate> strongest;
  for (const Part& part : parts_) {
    if (part.kind == kLine) strongest.push_back({length(strongest), 0});
    strongest[part.term.variables[0].column].score += variance_of(fitted(part, coefs_));
  }
  std::sort(strongest.begin(), strongest.end());
  strongest.resize(std::min(kPairedVariables, length(strongest)));

  const auto scoring = [&](const Part& part) -> Vector {
    if (part.term.width() == 1) return Vector::Ones(1);
    return part.map * coefs_.segment(part.first, part.map.cols()) /
           std::sqrt(variance_of(fitted(part, coefs_)) + 1e-200);
  };
  std::vector<Offer> offers;
  for (Index a = 0; a < length(strongest); ++a) {
    for (Index b = 0; b < a; ++b) {
      const Part &first = parts_[strongest[b].column], &second = parts_[strongest[a].column];
      Offer& both = offers.emplace_back();
      for (const double sign : {1, -1}) {
        Vector theta(first.term.width() + second.term.width());
        theta << scoring(first), sign * scoring(second);
        const Variables variables{first.term.variables[0], second.term.variables[0]};
        for (Part& part : curve(kPair, variables, theta, kPairFreedom))
          both.push_back(std::move(part));
      }
    }
  }
  return offers;
}

void SmoothFit::add(Offer parts) {
  Index next = design_.cols(), size = next;
  for (const Part& part : parts) size += part.map.cols();
  design_.conservativeResize(Eigen::NoChange, size);
  coefs_.conservativeResizeLike(Vector::Zero(size));
  for (Part& part : parts) {
    design_.middleCols(next, part.map.cols()) = columns(part);
    part.first = next;
    part.variance = start_variance_;
    next += part.map.cols();
    parts_.push_back(std::move(part));
  }
}

// By how much of the working residual each would explain.
void SmoothFit::add_best(std::vector<Offer>& offers, Index count) {
  const WorkingProblem working(problem_, eta_);
  const Vector residual = working.weighed(working.residual);
  std::vector<Candidate> ranked(offers.size());
  problem_.context.for_each(length(offers), 200 * problem_.rows(), [&](Index k, int) {
    ranked[k] = {k, 0};
    for (const Part& part : length(offers) > count ? offers[k] : Offer()) {
      Matrix own = columns(part);
      working.weigh(own);
      Matrix products = gram(own);
      products.diagonal().array() += kRankingRidge * products.trace() + kExactFit;
      const Vector scores = cross(own, residual);
      ranked[k].score += scores.dot(products.llt().solve(scores));
    }
  });
  std::sort(ranked.begin(), ranked.end());
  Offer best;
  for (Index k = 0; k < std::min(count, length(ranked)); ++k) {
    for (Part& part : std::exchange(offers[ranked[k].column], {})) best.push_back(std::move(part));
  }
  const Index before = design_.cols();
  add(std::move(best));
  if (design_.cols() > before) solve();
  stages_.emplace_back(coefs_, effects_);
}

void SmoothFit::solve() {
  const Index size = design_.cols(), rows = problem_.rows(), free = problem_.controls.cols() + 1;
  Matrix products;
  Vector precisions(size), target;
  for (int update = 0; update < kUpdates; ++update) {
    problem_.context.poll();
    if (const SharedFamily rescaled = problem_.family->rescaled(eta_)) problem_.family = rescaled;
    const Family& family = *problem_.family;
    const WorkingProblem working(problem_, eta_);
    if (update == 0 || !family.quadratic()) {
      Matrix weighed(rows, size + 1);
      target = eta_ + working.residual;
      weighed << design_, target;
      working.weigh(weighed);
      products = gram(weighed);
    }
    const double information = working.root.squaredNorm() / rows;
    const double dispersion = noise_ * information * rows / family.effective_rows();
    precisions.head(free).setConstant(family.prior_precision() + 1e-9 * information * rows);
    for (const Part& part : parts_) {
      precisions.segment(part.first, part.map.cols()).setConstant(dispersion / part.variance);
    }
    Matrix hessian = products.topLeftCorner(size, size);
    hessian.diagonal() += precisions;
    const Eigen::LLT<Matrix> factor(hessian);
    if (factor.info() != Eigen::Success) return;

    const auto objective = [&] {
      return problem_.deviance(eta_) + precisions.dot(coefs_.cwiseAbs2());
    };
    const double before = objective();
    const Vector old_coefs = coefs_, old_effects = effects_, old_eta = eta_;
    coefs_ = factor.solve(products.col(size).head(size));
    eta_ = design_ * coefs_;
    if (problem_.absorbed) {
      effects_ = working.effects(target - eta_);
      eta_ += problem_.absorbed->predict(effects_);
    }
    for (int k = 0; k < kMaxHalvings && !family.quadratic() && !(objective() <= before); ++k) {
      coefs_ = (coefs_ + old_coefs) / 2;
      effects_ = (effects_ + old_effects) / 2;
      eta_ = (eta_ + old_eta) / 2;
    }

    // Each coefficient's effective degrees of freedom.
    const Eigen::ArrayXd freedom =
        (1 - precisions.array() * inverse_diagonal(factor.matrixLLT()).array()).max(kExactFit);
    const auto used = static_cast<Index>(freedom.sum()) + problem_.absorbed_rank();
    noise_ = std::max(
        family.score_variance(eta_, used).dot(problem_.weights()) / rows / square(information),
        1e-8);
    Eigen::Array3d squares = Eigen::Array3d::Zero(), freedoms = squares;
    const auto own = [&](const Part& part) {
      return std::pair(coefs_.segment(part.first, part.map.cols()).squaredNorm(),
                       freedom.segment(part.first, part.map.cols()).sum());
    };
    for (const Part& part : parts_) {
      squares[part.kind] += own(part).first;
      freedoms[part.kind] += own(part).second;
    }
    for (Part& part : parts_) {
      const double pooled = squares[part.kind] / freedoms[part.kind];
      part.variance = std::max(
          (own(part).first + kPooling * pooled) / (own(part).second + kPooling), kExactFit);
    }
  }
}

SmoothFit::SmoothFit(Problem problem, Variables variables) : problem_(std::move(problem)) {
  problem_.tolerance = 1e-4;
  const Model constant = Model::constant(problem_);
  problem_.family = problem_.family->scoring();
  design_.resize(problem_.rows(), problem_.controls.cols() + 1);
  design_ << problem_.controls, Vector::Ones(problem_.rows());
  coefs_ = constant.linear_coefs();
  effects_ = constant.effects;
  eta_ = constant.eta;
  const Derivatives at = problem_.family->derivatives(eta_);
  noise_ = std::max(at.score.cwiseAbs2().mean() / square(at.working.mean()), 1e-8);
  start_variance_ = kPooling * noise_ / (length(variables) + kPairsPerStage);

  Offer lines;
  for (Index j = 0; j < length(variables); ++j) {
    require(variables[j].column == j, "the variables must be numbered in order");
    lines.push_back(line(variables[j], problem_.weights()));
  }
  add(std::move(lines));
  solve();
  stages_.emplace_back(coefs_, effects_);

  std::vector<Offer> offers = curves();
  add_best(offers, kMostCurves);
  offers = pairs();
  while (length(stages_) < kStages) add_best(offers, kPairsPerStage);
}

Fit SmoothFit::averaged(const Vector& weights) const {
  require(weights.size() == kStages, "there must be one weight for each stage");
  Vector coefs = Vector::Zero(design_.cols()), effects = Vector::Zero(effects_.size());
  for (Index k = 0; k < kStages; ++k) {
    coefs.head(stages_[k].first.size()) += weights[k] * stages_[k].first;
    effects += weights[k] * stages_[k].second;
  }
  const auto own = [&](const Part& part) -> Vector {
    return part.map * coefs.segment(part.first, part.map.cols());
  };
  const auto matters = [&](const Part& part) {
    return variance_of(fitted(part, coefs)) > kNegligible * noise_ / kMostCurves;
  };

  const Index controls = problem_.controls.cols();
  Model model{{}, coefs.head(controls), {}, 0, 0, Stop::kConverged, effects};
  Indices curved;
  for (const Part& part : parts_) {
    if (part.kind == kLine || variance_of(fitted(part, coefs)) < kNegligible * noise_) continue;
    Term& term = model.terms.emplace_back(part.term);
    term.link.coefs = own(part);
    if (part.kind == kPair) continue;
    // A variable's curve takes its line too, so that one panel shows its whole effect.
    curved.push_back(term.variables[0].column);
    term.link.coefs += own(parts_[curved.back()])[0] * identity_coefs(term.link);
  }

  Variables variables;
  std::vector<double> slopes;
  for (const Part& part : parts_) {
    if (part.kind != kLine || contains(curved, part.term.variables[0].column) || !matters(part))
      continue;
    variables.push_back(part.term.variables[0]);
    for (const double slope : own(part)) slopes.push_back(slope);
  }
  const Vector theta = Vector::Map(slopes.data(), length(slopes));
  if (!variables.empty() || model.terms.empty()) {
    Link& link =
        model.terms.emplace_back(variables, theta, Shape{1, Tails::kPolynomial}, problem_.rows())
            .link;
    if (!variables.empty()) link.coefs = theta.norm() * Eigen::Vector2d(link.center, link.scale);
  }
  model.terms.back().link.coefs[0] += coefs[controls];
  model.eta = model.curves() + model.controls_part(problem_);
  return {problem_, std::move(model)};
}

}  // namespace singleindex
