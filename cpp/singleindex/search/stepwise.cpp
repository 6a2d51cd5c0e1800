#include "singleindex/search/stepwise.hpp"

#include "singleindex/search/tuning.hpp"

namespace singleindex {

State Stepwise::root() const {
  pool_.hold(options_.include);
  const Variables included = pool_.variables(options_.include, Outliers::kWinsorized);
  const State empty = stepper_.start({}, Vector());
  State state = empty;
  // Under a line, least squares needs no way in.
  const bool straight = options_.highest_degree == 1 && width_of(included) > 1;
  for (const Variable& variable : straight ? Variables() : included) {
    std::vector<Move> moves = stepper_.moves(state, {variable}, 1);
    // A column that explains nothing, or copies another, still has to enter.
    moves.push_back({variable, 0, Vector::Ones(state.width() + variable.width())});
    state = stepper_.add_best(state, moves);
  }
  if (width_of(included) > 1) {
    // On a few distinct rows, as with indicators, a curve can make up for a wrong theta.
    const Vector theta = linear_direction(stepper_.problem(), included, empty.model.eta);
    State line = stepper_.refit(stepper_.start(included, theta), tuning::kSteps);
    if (straight || line.criterion < state.criterion) state = std::move(line);
  }
  state.trail = {state.trail.back()};
  state.trail[0].column = -1;
  return state;
}

Indices Stepwise::shortlist(const State& state, std::vector<Query> queries) {
  const Indices support = sorted(state.support());
  const bool known = visited(state);
  Indices& own = shortlists_[support];
  if (!known) own = categories_.leaders(stepper_.problem(), state.model);
  if (is_narrow(source_)) {
    for (const Index column : other_columns(source_, support)) own.push_back(column);
    return own = sorted(std::move(own));
  }

  const Index extra = length(queries);
  if (!known) {
    const Linearization near = state.model.linearize(stepper_.problem());
    const Index keep = tuning::kShortlist + length(support);
    queries.push_back(tangent_query(near, Outliers::kWinsorized, keep));
    // These leaders are where the beams start from.
    if (support.size() == options_.include.size())
      queries.push_back(quadratic_query(state.model, near.working, keep));
  }
  if (queries.empty()) return own;
  const std::vector<Ranking> rankings = source_.scan(queries);
  Indices others;
  for (Index k = 0; k < length(rankings); ++k) {
    append_leaders(rankings[k].leaders[0], support, tuning::kShortlist, k < extra ? others : own);
  }
  own = sorted(std::move(own));
  others.insert(others.end(), own.begin(), own.end());
  return sorted(std::move(others));
}

Proposal Stepwise::improve(State start) {
  Proposal best{stepper_.prune(std::move(start)), {}};
  std::set<Indices> accepted{sorted(best.state.support())};
  for (bool improved = true; improved;) {
    improved = false;
    const Indices listed = shortlist(best.state);
    pool_.hold(listed);
    State current = best.state;
    for (Index misses = 0; misses < options_.patience;) {
      const Indices support = current.support();
      Indices candidates;
      std::copy_if(listed.begin(), listed.end(), std::back_inserter(candidates),
                   [&](Index column) { return !contains(support, column); });
      const std::vector<Move> moves = stepper_.moves(
          current, pool_.variables(candidates, Outliers::kWinsorized), tuning::kMoves);
      if (moves.empty()) break;
      State next = stepper_.add_best(current, moves);
      State pruned = stepper_.prune(next);
      const bool better = pruned.criterion < best.state.criterion;
      best.capped = better && pruned.size() > options_.max_features;
      if (better && !best.capped && accepted.insert(sorted(pruned.support())).second) {
        current = best.state = std::move(pruned);
        misses = 0;
        improved = true;
      } else if (next.size() > options_.max_features) {
        break;
      } else {
        current = std::move(next);
        ++misses;
      }
    }
    best.path = current.trail;
    if (is_narrow(source_) && length(source_.options().levels) <= tuning::kLeaders) break;
  }
  return best;
}

}  // namespace singleindex
