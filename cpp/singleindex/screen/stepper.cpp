#include "singleindex/screen/stepper.hpp"

#include <algorithm>

#include "singleindex/base/cross.hpp"

namespace singleindex {
namespace {

// Wald statistics only approximate what dropping costs, so columns up to this many prices are
// tried.
constexpr double kWorthTrying = 2;

}  // namespace

Indices State::sorted_support() const {
  Indices sorted = support;
  std::sort(sorted.begin(), sorted.end());
  return sorted;
}

Stepper::Stepper(const Problem& problem, const ColumnPool& pool, const IndexSearchOptions& options,
                 double degree_price)
    : problem_(problem),
      pool_(pool),
      options_(options),
      degrees_{options.lowest_degree, degree_price} {}

IndexFit Stepper::relink(const MatrixView& x, const Vector& theta, const Vector& eta) const {
  return fit_at(problem_, x, theta, {options_.highest_degree, Tails::kQuick}, eta, &degrees_);
}

// A variable costs one parameter: the first takes the link's slope, the others turn the index.
State Stepper::record(State state) const {
  const Index size = length(state.support);
  const Index bends = size > 0 ? state.fit.shape.degree - 1 : 0;
  const Index parameters = 1 + problem_.controls.cols() + size + bends;
  // n log RSS overstates the evidence as parameters use up rows (Bartlett's correction).
  const double rows = problem_.rows();
  const double correction =
      rows / std::max(rows - 1 - (parameters + problem_.controls.cols()) / 2.0, 1.0);
  state.criterion = problem_.misfit(state.fit.deviance) +
                    correction * (options_.price * size + degrees_.price * bends);
  Step& step = state.trail.back();
  step = {step.column, step.added, state.fit.deviance, parameters, state.criterion};
  return state;
}

State Stepper::start(const Indices& support, const Vector& theta) const {
  return record({support,
                 relink(pool_.matrix(support), theta, Vector::Zero(problem_.rows())),
                 0,
                 {{-1, true, 0, 0, 0}}});
}

Linearization Stepper::linearize(const State& state) const {
  return {problem_, pool_.matrix(state.support), state.fit};
}

std::vector<Move> Stepper::moves(const State& state, const Linearization& near,
                                 const Indices& candidates, Index each) const {
  std::vector<Move> all = tangent_moves(state.fit, near, pool_, candidates, each);
  for (Move& move : turning_moves(problem_, state.fit, near, pool_, candidates, each)) {
    const auto repeats = [&](const Move& known) {
      return known.column == move.column &&
             std::abs(known.theta.normalized().dot(move.theta.normalized())) > 0.95;
    };
    if (std::none_of(all.begin(), all.end(), repeats)) all.push_back(std::move(move));
  }
  return all;
}

State Stepper::add(const State& state, const Move& move) const {
  State next{state.support, {}, 0, state.trail};
  next.support.push_back(move.column);
  next.trail.push_back({move.column, true, 0, 0, 0});
  next.fit = relink(pool_.matrix(next.support), move.theta, state.fit.eta);
  return record(std::move(next));
}

State Stepper::settle(State state, int max_steps) const {
  const Matrix x = pool_.matrix(state.support);
  for (int round = 0; round < 3 && x.cols() > 1; ++round) {
    const double before = problem_.misfit(state.fit.deviance);
    const Index degree = state.fit.shape.degree;
    state.fit = descend(problem_, x, std::move(state.fit), max_steps);
    if (before - problem_.misfit(state.fit.deviance) < 1) break;
    state.fit = relink(x, state.fit.theta, state.fit.eta);
    if (state.fit.shape.degree == degree) break;
  }
  return record(std::move(state));
}

State Stepper::prune(State state) const {
  State best = state;
  while (length(state.support) > length(options_.include)) {
    // Included columns come first. The last column has no Wald statistic, and is always tried.
    const Index kept = length(options_.include);
    Index weakest = 0;
    if (length(state.support) > 1) {
      const Vector wald = linearize(state).wald(state.fit.theta);
      const double least = wald.tail(wald.size() - kept).minCoeff(&weakest);
      if (least > kWorthTrying * options_.price * problem_.dispersion(state.fit.deviance)) break;
    }
    weakest += kept;
    state.trail.push_back({state.support[weakest], false, 0, 0, 0});
    state.support.erase(state.support.begin() + weakest);
    // Correlated columns take over the dropped one's part of z.
    const Matrix x = pool_.matrix(state.support);
    const Vector closest = Cholesky(gram(x)).solve(cross(x, state.fit.z));
    state.fit =
        relink(x, closest.squaredNorm() > 0 ? closest : Vector::Ones(x.cols()), state.fit.eta);
    state = settle(std::move(state), 5);
    if (state.criterion <= best.criterion) best = state;
  }
  return best;
}

}  // namespace singleindex
