#include "singleindex/screen/beam.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace singleindex {
namespace {

constexpr Index kShortlist = 6;
constexpr Index kMovesEach = 2;
// A half-found index shows its link's bends only faintly, so degrees come cheaper than by BIC.
constexpr double kDegreePrice = 2;
constexpr Index kExtraPatience = 2;
constexpr Index kHighestDegree = 3;
constexpr double kOverwhelming = 25;

// The best states with distinct supports.
std::vector<State> best_distinct(std::vector<State> states, Index count) {
  std::stable_sort(states.begin(), states.end(),
                   [](const State& a, const State& b) { return a.criterion < b.criterion; });
  std::set<Indices> seen;
  std::vector<State> kept;
  for (State& state : states) {
    if (length(kept) < count && seen.insert(state.sorted_support()).second) {
      kept.push_back(std::move(state));
    }
  }
  return kept;
}

std::vector<State> next_level(const Source& source, ColumnPool& pool, const Stepper& stepper,
                              const std::vector<State>& live, Index width) {
  const Context& context = source.context();
  const Index count = length(live), size = length(live.front().support);
  const Index cost = 200 * source.rows();
  // With few parents, each has more children.
  const Index moves_each = std::max(kMovesEach, width / count);
  const Index listed = std::max(kShortlist, moves_each);

  Ranking ranking;
  if (!is_narrow(source)) {
    Query query{Score::kExplore, Matrix(source.rows(), 3 * count), listed + size};
    context.for_each(count, cost, [&](Index k, int) {
      query.vectors.middleCols(3 * k, 3) = explore_vectors(live[k].fit, stepper.linearize(live[k]));
    });
    ranking = source.scan(query);
  }
  std::vector<Indices> candidates;
  Indices wanted;
  for (Index k = 0; k < count; ++k) {
    const Indices& support = live[k].support;
    candidates.push_back(is_narrow(source) ? other_columns(source, support)
                                           : shortlist(ranking, k, support, listed));
    wanted.insert(wanted.end(), support.begin(), support.end());
    wanted.insert(wanted.end(), candidates[k].begin(), candidates[k].end());
  }
  pool.hold(std::move(wanted));

  std::vector<std::vector<State>> children(count);
  context.for_each(count, 5 * cost, [&](Index k, int) {
    const Linearization near = stepper.linearize(live[k]);
    for (const Move& move : stepper.moves(live[k], near, candidates[k], moves_each)) {
      children[k].push_back(stepper.add(live[k], move));
    }
  });
  std::vector<State> next;
  for (std::vector<State>& some : children)
    std::move(some.begin(), some.end(), std::back_inserter(next));
  next = best_distinct(std::move(next), width + width / 2);
  context.for_each(length(next), 2 * cost,
                   [&](Index k, int) { next[k] = stepper.settle(std::move(next[k]), 2); });
  return best_distinct(std::move(next), width);
}

}  // namespace

bool is_decisive(const Problem& problem, const State& state, const State& root, double price) {
  if (state.criterion < root.criterion - kOverwhelming * price) return true;
  const double explained = problem.loss.kind == Loss::Kind::kLogistic ? 0.25 : 0.5;
  return state.criterion < root.criterion &&
         state.fit.deviance < (1 - explained) * root.fit.deviance;
}

State explore(const Source& source, const Problem& problem, ColumnPool& pool,
              const IndexSearchOptions& given, const State& from, Index width) {
  IndexSearchOptions options = given;
  options.highest_degree =
      std::max(options.lowest_degree, std::min(options.highest_degree, kHighestDegree));
  const Stepper stepper(problem, pool, options, kDegreePrice);
  const State root = stepper.start(from.support, from.fit.theta);
  std::vector<State> live{root};
  State promising = root;
  double previous = root.criterion;
  for (Index rises = 0; rises < options.patience + kExtraPatience;) {
    if (length(live.front().support) >= options.max_features) break;
    live = next_level(source, pool, stepper, live, width);
    if (live.empty()) break;
    promising = live.front();
    if (is_decisive(problem, promising, root, options.price)) break;
    rises += promising.criterion >= previous;
    previous = promising.criterion;
  }
  return promising;
}

}  // namespace singleindex
