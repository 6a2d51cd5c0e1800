#include <cmath>

#include "singleindex/base/quantile.hpp"
#include "singleindex/search/proposer.hpp"
#include "singleindex/search/ranks.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

constexpr double kAic = 2;

// The best states with distinct supports.
std::vector<State> best_distinct(std::vector<State> states, Index count) {
  std::stable_sort(states.begin(), states.end(),
                   [](const State& a, const State& b) { return a.criterion < b.criterion; });
  std::set<Indices> seen;
  std::vector<State> kept;
  for (State& state : states) {
    if (length(kept) < count && seen.insert(sorted(state.support())).second) {
      kept.push_back(std::move(state));
    }
  }
  return kept;
}

// The columns to try in each live set. One pass serves them all.
std::vector<Indices> shortlists(const Source& source, const Stepper& stepper,
                                const std::vector<State>& live, Index each) {
  const Index count = length(live), rows = source.rows();
  std::vector<Indices> lists(count);
  if (is_narrow(source)) {
    for (Index k = 0; k < count; ++k) lists[k] = other_columns(source, live[k].support());
    return lists;
  }
  const Wanted leaders{each + live.front().size()};
  std::vector<Query> queries{ProductQuery{leaders, Matrix(rows, count), {}},
                             QuadraticQuery{leaders, Matrix(rows, count), Matrix(rows, count), {}}};
  auto& tangent = std::get<ProductQuery>(queries[0]);
  auto& quadratic = std::get<QuadraticQuery>(queries[1]);
  source.context().for_each(count, 200 * rows, [&](Index k, int) {
    const Model& model = live[k].model;
    const QuadraticQuery own =
        quadratic_query(model, WorkingProblem(stepper.problem(), model.eta), leaders.keep);
    tangent.vectors.col(k) = own.residuals.cwiseProduct(model.last().slope());
    quadratic.residuals.col(k) = own.residuals;
    quadratic.residuals_by_index.col(k) = own.residuals_by_index;
    if (k == 0) tangent.variance = quadratic.variance = own.variance;
  });
  for (const Ranking& ranking : source.scan(queries)) {
    for (Index k = 0; k < count; ++k) {
      append_leaders(ranking.leaders[k], live[k].support(), each, lists[k]);
      lists[k] = sorted(std::move(lists[k]));
    }
  }
  return lists;
}

std::vector<State> next_level(const Workspace& search, const Stepper& stepper,
                              const std::vector<State>& live, Index width) {
  const Context& context = search.source.context();
  const Index count = length(live), cost = 200 * search.source.rows();
  // With few parents, each has more children.
  const Index moves_each = std::max(tuning::kMoves, width / count);
  std::vector<Indices> candidates =
      shortlists(search.source, stepper, live, std::max(tuning::kNarrowBeam, moves_each));
  // Of the categories, only those that have shown an effect are worth their cost here.
  for (const Variable& variable : search.selected.model.last().variables) {
    for (Index k = 0; k < count && variable.width() > 1; ++k) {
      if (!contains(live[k].support(), variable.column)) candidates[k].push_back(variable.column);
    }
  }
  Indices wanted;
  for (const Indices& list : candidates) wanted.insert(wanted.end(), list.begin(), list.end());
  search.pool.hold(std::move(wanted));

  std::vector<std::vector<State>> children(count);
  context.for_each(count, 5 * cost, [&](Index k, int) {
    const Linearization near = live[k].model.linearize(stepper.problem());
    const Variables variables = search.pool.variables(candidates[k], Outliers::kWinsorized);
    for (const Move& move : stepper.moves(live[k], near, variables, moves_each)) {
      children[k].push_back(stepper.add(live[k], move));
    }
  });
  std::vector<State> next;
  for (std::vector<State>& some : children) {
    std::move(some.begin(), some.end(), std::back_inserter(next));
  }
  // A short refit reorders the leaders, so half as many again are given one.
  next = best_distinct(std::move(next), width + width / 2);
  context.for_each(length(next), 2 * cost,
                   [&](Index k, int) { next[k] = stepper.refit(std::move(next[k]), 2); });
  return best_distinct(std::move(next), width);
}

Vector winsorized_response(const Workspace& search) {
  const Interval limits = central_range(search.response, tuning::kWinsorizedShare);
  return standardized(search.response.cwiseMax(limits.lower).cwiseMin(limits.upper),
                      search.problem().weights());
}

class Beam final : public Proposer {
 public:
  Beam(std::string name, Index width, Index narrower)
      : name_(std::move(name)), width_(width), narrower_(narrower) {}

  std::string name() const override { return name_; }
  Index work() const override { return width_; }

  bool needed(const Workspace& search) const override {
    if (width(search) <= narrower_) return false;
    if (!Proposer::needed(search)) return false;
    if (width_ <= tuning::kWideBeam) return true;
    // The last resort, for a response that is far from normal and next to unexplained.
    const Problem& problem = search.problem();
    const Vector scores = problem.weights().cwiseProduct(problem.family->response());
    return search.selected.criterion > search.root.criterion - search.options.penalty &&
           scores.dot(winsorized_response(search)) < tuning::kNormalCorrelation * problem.rows();
  }

  std::optional<State> propose(const Workspace& search) const override {
    Problem problem = search.problem();
    if (width_ > tuning::kNarrowBeam && search.options.ranks) {
      problem.family = squared_error(winsorized_response(search), problem.weights());
    }
    const SearchOptions& options = search.options;
    const Stepper stepper(std::move(problem), options, search.stepper().ties(), tuning::kBeamDegree,
                          kAic);
    const Term& included = search.root.model.last();
    const State root = stepper.start(included.variables, included.theta);
    std::vector<State> live{root};
    for (Index rises = 0; rises < options.patience + tuning::kBeamPatience;) {
      if (live.front().size() >= options.max_features) break;
      std::vector<State> next = next_level(search, stepper, live, width(search));
      if (next.empty()) break;
      rises += next.front().criterion >= live.front().criterion;
      live = std::move(next);
      if (is_decisive(live.front(), root, options)) break;
    }
    // The beam's criterion is not the search's, so its way is retraced under the search's.
    const Term& found = live.front().model.last();
    const Variables added(found.variables.begin() + root.size(), found.variables.end());
    return search.stepper().extend(search.root, added, found.theta);
  }

 private:
  // Few columns make few sets that differ much.
  Index width(const Workspace& search) const {
    return std::min(width_, std::max(search.source.cols() / 3, tuning::kNarrowBeam));
  }

  std::string name_;
  Index width_, narrower_;
};

}  // namespace

std::shared_ptr<const Proposer> beam_proposer(std::string name, Index width, Index narrower) {
  return std::make_shared<Beam>(std::move(name), width, narrower);
}

}  // namespace singleindex
