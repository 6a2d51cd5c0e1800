#include "singleindex/penalized/path.hpp"

#include <array>

#include "singleindex/base/cholesky.hpp"
#include "singleindex/base/cross.hpp"
#include "singleindex/model/ends.hpp"
#include "singleindex/penalized/solver.hpp"

namespace singleindex {
namespace {

// From the level before, Newton's method needs fewer. Fisher scoring needs more only once the model
// is far too large, where held-out losses do not change by it.
constexpr int kMaxReweightings = 5;
// Neighbouring levels have nearly the same link, so the path itself does most of the alternating.
constexpr int kAlternations = 2;
// Reweighting converges quadratically: after a change this small, the next would be negligible.
constexpr double kSettledChange = 3e-3;
constexpr Index kLongPath = 10;
constexpr double kMaxLeverage = 0.9;
// The floors on curvature that a step is tried with. The third is the most that the logistic has.
constexpr std::array kCurvatureFloors{0.004, 0.03, 0.25, 2.0, 16.0, 128.0, 1024.0};

class PathFollower {
 public:
  PathFollower(const BlockSource& source, const Problem& problem, const PathOptions& options)
      : problem_(problem),
        options_(options),
        solver_(source, options.penalty, options.tolerance),
        constant_(Model::constant(problem).eta),
        eta_(constant_),
        slope_(Vector::Ones(problem.rows())),
        z_(Vector::Zero(problem.rows())) {
    problem_.family = problem.family->scoring();
    linearize();
  }

  double critical_level() { return solver_.critical_level(); }

  void prepare(Index levels) {
    // Under a bent penalty, columns that enter in another order would find another minimum.
    const bool convex = options_.penalty.kind == PenaltyFamily::Kind::kLasso;
    if (is_exact() && convex && levels >= kLongPath) solver_.enter_all_if_few();
  }

  PathPoint solve(double alpha) {
    const bool curved = options_.degree > 1;
    const bool exact = is_exact();
    bool converged = true;
    for (int round = 0, rounds = curved ? kAlternations : kMaxReweightings; round < rounds;
         ++round) {
      converged = descend(alpha);
      // The columns are centred, so the constant stays as it is.
      if (exact && link_.degree() == 1 && problem_.controls.cols() == 0 && !problem_.absorbed)
        break;
      const Vector before = eta_;
      z_ = solver_.index();
      if (!curved) step_in_free_terms();
      if (curved && !fit_curve(round == 0)) {
        // An index that was solved under a curve is not on the line's scale.
        if (!slope_.isOnes()) rounds = kAlternations + 1;
        best_free_terms();
      }
      if (exact) break;
      if (round == 0 && problem_.family->traits().additive) rescale();
      linearize();
      if (root_.cwiseProduct(eta_ - before).norm() < kSettledChange) break;
    }

    PathPoint point{alpha, {}, {}, {}, link_, control_coefs_, effects_, converged};
    std::vector<double> coefs, centers;
    for (Index k = 0; k < length(solver_.members()); ++k) {
      if (solver_.coefs()[k] == 0) continue;
      const Index column = solver_.members()[k];
      point.columns.push_back(column);
      coefs.push_back(solver_.coefs()[k] / solver_.scaling(column).scale);
      centers.push_back(solver_.scaling(column).center);
    }
    point.coefs = Vector::Map(coefs.data(), length(coefs));
    point.centers = Vector::Map(centers.data(), length(centers));
    return point;
  }

 private:
  // Whether the solver's problem is the whole problem.
  bool is_exact() const {
    return options_.degree <= 1 && problem_.family->quadratic() && !problem_.family->rescaled(eta_);
  }

  // A loss of the residual has a width, which must follow them down. It is measured as if each row
  // were left out, since the residuals of a large model are too small.
  void rescale() {
    const double leverage = std::min(solver_.freedom() / problem_.rows(), kMaxLeverage);
    const Vector left_out =
        eta_ - leverage / (1 - leverage) * problem_.family->derivatives(eta_).score;
    if (const SharedFamily rescaled = problem_.family->rescaled(left_out))
      problem_.family = rescaled;
  }

  // Where the classes nearly separate, most rows have next to no curvature, and a plain Newton step
  // can throw them far onto the wrong side. Such a step is taken again with more curvature.
  bool descend(double alpha) {
    bool converged = solver_.solve(alpha);
    for (const double floor : kCurvatureFloors) {
      if (problem_.family->quadratic() || step_holds()) break;
      if (floor <= least_curvature_) continue;
      linearize(floor);
      converged = solver_.solve(alpha);
    }
    return converged;
  }

  // The step lowers the model's objective by at least its quadratic term. So the true objective
  // falls too, unless the loss bends more than twice as much as the model.
  bool step_holds() const {
    const Vector wanted = root_.cwiseProduct(working_response_ - eta_);
    const Vector made = wanted - solver_.residual();
    const auto loss = [&](const Vector& eta) { return problem_.deviance(eta) / (2 * eta.size()); };
    const double bend = loss(eta_ + made.cwiseQuotient(root_)) - loss(eta_) + made.dot(wanted);
    return bend <= made.squaredNorm() + square(kSettledChange);
  }

  // eta changes by slope * (change in z), plus free changes in the constant and the controls.
  void linearize(double least_curvature = 0) {
    const Derivatives at = problem_.family->derivatives(eta_);
    const Vector raised = at.working.cwiseMax(least_curvature);
    least_curvature_ = raised.minCoeff();
    const Vector residual = at.score.cwiseQuotient(raised);
    root_ = (raised.cwiseProduct(problem_.weights()) / problem_.rows()).cwiseSqrt();
    working_response_ = eta_ + residual;
    multiplier_ = root_.cwiseProduct(slope_);
    free_.resize(problem_.rows(), problem_.controls.cols() + 1);
    free_ << root_.asDiagonal() * problem_.controls, root_;
    if (problem_.absorbed) absorbed_.emplace(problem_.absorbed, root_, square(options_.tolerance));
    solver_.set_problem(multiplier_, multiplier_.cwiseProduct(z_) + root_.cwiseProduct(residual),
                        free_, absorbed_);
  }

  // The coefficients of the controls and the constant, given the index: one step, or the best.
  void step_in_free_terms() {
    const Vector target = root_.cwiseProduct(working_response_ - z_);
    Matrix within = free_;
    if (absorbed_) absorbed_->residualize(within);
    const Vector coefs = Cholesky(gram(within)).solve(cross(within, target));
    fit_line(coefs, absorbed_ ? absorbed_->effects(target - free_ * coefs) : Vector());
  }

  // After a curved link, the linearisation is too far off for one step.
  void best_free_terms() {
    Problem rest = problem_;
    rest.family = with_offset(rest.family, z_);
    const Model model = Model::constant(rest);
    fit_line(model.linear_coefs(), model.effects);
  }

  // The link stays the identity, and so the shrinkage stays as the penalty made it.
  void fit_line(const Vector& coefs, Vector effects) {
    const Index controls = problem_.controls.cols();
    link_ = Link();
    link_.coefs = Eigen::Vector2d(coefs[controls], 1);
    control_coefs_ = coefs.head(controls);
    eta_ = (z_ + problem_.controls * control_coefs_).array() + coefs[controls];
    effects_ = std::move(effects);
    if (absorbed_) eta_ += problem_.absorbed->predict(effects_);
    slope_.setOnes();
  }

  // An index with many coefficients has already absorbed each row's noise, and a link fitted to it
  // comes out too steep and too straight. So the link is fitted to the index that each row would
  // have had if left out, to first order. Returns false if that index explains nothing.
  bool fit_curve(bool is_first) {
    if ((solver_.coefs().array() == 0).all()) return false;
    // They are dear, and hardly change within a level.
    if (is_first || odds_.size() == 0) {
      const Eigen::ArrayXd leverage = solver_.leverage().cwiseMin(kMaxLeverage);
      odds_ = leverage / (1 - leverage);
    }
    const Eigen::ArrayXd squares = multiplier_.cwiseAbs2();
    const Vector left_out = z_.array() - odds_ * solver_.residual().array() * multiplier_.array() /
                                             (squares + 1e-2 * squares.mean());
    // A bend that is only noise would feed back into the index through the row weights.
    const DegreeChoice by_bic{1, std::log(problem_.family->effective_rows())};
    Model fit =
        Model::fit(problem_, {Term(left_out, {options_.degree, Tails::kLinear})}, eta_, &by_bic);
    Link& link = fit.terms.back().link;
    link = with_held_ends(link, problem_, left_out, fit.eta, 0);
    const Vector slope = link.evaluate(z_, 1);
    const Vector curve = link.evaluate(z_), rest = fit.controls_part(problem_);
    if (!(slope.dot(problem_.weights()) > 0)) return false;
    // Where few rows decide the index, the left-out one can be too unlike it.
    if (problem_.deviance(curve + rest) > problem_.deviance(constant_)) return false;

    // The solver sees the link scaled to unit mean squared slope. Otherwise the link would undo
    // the shrinkage, and a level would mean something else at every turn.
    const double steepness = std::sqrt(slope.cwiseAbs2().dot(problem_.weights()) / problem_.rows());
    const double mean = curve.dot(problem_.weights()) / problem_.rows();
    slope_ = slope / steepness;
    eta_ = (curve.array() - mean) / steepness + mean + rest.array();
    link_ = cap_predictor(problem_, fit);
    control_coefs_ = fit.control_coefs;
    effects_ = fit.effects;
    return true;
  }

  Problem problem_;
  const PathOptions& options_;
  PenalizedSolver solver_;
  Link link_;
  Vector control_coefs_, effects_;
  Vector constant_;  // The predictor without an index.
  // The model that the solver works on: its predictor, slope and index at the rows.
  Vector eta_, slope_, z_;
  // Its linearisation.
  Vector root_, multiplier_, working_response_;
  double least_curvature_ = 0;
  Eigen::ArrayXd odds_;  // Of each row's leverage.
  Matrix free_;
  std::optional<Demeaning> absorbed_;
};

}  // namespace

std::vector<PathPoint> penalized_path(const BlockSource& source, Problem problem,
                                      const PathOptions& options,
                                      const std::function<bool(const PathPoint&)>& is_enough) {
  require(problem.rows() == source.rows(), "there must be one response for each row");
  problem.tolerance = 1e-4;
  PathFollower follower(source, problem, options);
  const double unit = options.relative ? follower.critical_level() : 1;
  follower.prepare(options.alphas.size());
  std::vector<PathPoint> points;
  for (const double alpha : options.alphas) {
    points.push_back(follower.solve(alpha * unit));
    if (is_enough && is_enough(points.back())) break;
  }
  return points;
}

}  // namespace singleindex
