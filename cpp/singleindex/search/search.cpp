#include "singleindex/search/search.hpp"

#include <cmath>

#include "singleindex/search/ranks.hpp"
#include "singleindex/search/selector.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

SearchResponse net_response(const Source& source, const Problem& problem) {
  require(problem.rows() == source.rows(), "there must be one response for each row");
  const bool controlled = problem.controls.cols() > 0 || problem.absorbed;
  SearchResponse net = problem.family->for_search(
      controlled ? Model::constant(problem).eta
                 : Vector::Constant(problem.rows(), problem.family->start()));
  // Ranks do not keep a known covariance.
  if (problem.dependence->known()) net.exchangeable = false;
  if ((net.values.array() - net.values.mean()).square().mean() <= kExactFit) net.values.setZero();
  return net;
}

Stepper proposing(Problem problem, const SearchResponse& net, const SearchOptions& options) {
  require(options.highest_degree >= 1, "the highest degree must be at least 1");
  const Vector weights = problem.weights(), y = problem.family->response();
  // Zero counts and censored rows are all but tied, whatever their residuals.
  const Vector tied = net.exchangeable || problem.family->traits().additive
                          ? y
                          : Vector((y.array() == 0).select(0, net.values));
  const auto ties = options.uses("tie correction") ? TieCorrection(problem, tied) : TieCorrection();
  problem.family = squared_error(!net.exchangeable ? standardized(net.values, weights)
                                 : options.ranks   ? normal_scores(net.values, weights)
                                                   : y,
                                 weights);
  problem.tolerance = tuning::kTolerance;
  problem.whitens = options.uses("whitening");
  const double bic = std::log(std::max(problem.family->effective_rows(), 3.0));
  return {std::move(problem), options, ties, tuning::kHighestDegree, bic};
}

// The critical value splits its level between two responses. If only y is tested, it has all of it.
SearchOptions for_tests_of(const SearchResponse& response, SearchOptions options) {
  if (!response.exchangeable) options.penalty -= 2 * std::log(2.0);
  return options;
}

class Search {
 public:
  Search(const Source& source, const Problem& problem, const SearchOptions& options)
      : source_(source),
        response_(net_response(source, problem)),
        options_(for_tests_of(response_, options)),
        pool_(source),
        stepwise_(source, pool_, proposing(problem, response_, options_), options_),
        selector_(source, pool_, stepwise_, problem, options_, response_.exchangeable),
        root_(stepwise_.root()) {}

  SearchResult run(const Proposers& proposers) {
    Selection best = decide(stepwise_.improve(root_));
    std::string winner = "forward";
    SearchStop stop = SearchStop::kExhausted;
    double budget = std::max(tuning::kWorkBudget / source_.rows(), 2.0 * tuning::kWideBeam);
    Indices working_set;
    for (const auto& proposer : proposers) {
      if (best.robust.capped) break;
      const Workspace workspace{source_,          pool_, stepwise_,         options_,
                                response_.values, root_, best.robust.state, best.measured,
                                working_set};
      if (!options_.uses(proposer->name()) || !proposer->needed(workspace)) continue;
      if (proposer->work() > budget) {
        stop = SearchStop::kWorkBudget;
        continue;
      }
      budget -= proposer->work();
      std::optional<Selection> other = consider(proposer->propose(workspace), best.robust.state);
      if (!other) continue;
      best = std::move(*other);
      winner = proposer->name();
    }
    if (is_decisive(best.robust.state, root_, options_)) stop = SearchStop::kDecisive;
    return result(std::move(best), stop, std::move(winner));
  }

  SearchResult confirm(const Indices& columns, const Vector& theta, Index degree, bool pretested) {
    pool_.hold(columns);
    require(width_of(pool_.variables(columns, Outliers::kWinsorized)) == theta.size(),
            "the columns must match theta");
    const Indices added(columns.begin() + root_.size(), columns.end());
    const Variables variables = pool_.variables(added, Outliers::kWinsorized);
    // On many rows each step is dear, and the path comes from the search that proposed them.
    const State start = pretested ? stepwise_.stepper().start(
                                        pool_.variables(columns, Outliers::kWinsorized), theta)
                                  : stepwise_.stepper().extend(root_, variables, theta);
    if (pretested) selector_.trust(columns);
    Selection selection = selector_.decide({start, start.trail}, theta, degree);
    const bool decisive = is_decisive(selection.robust.state, root_, options_);
    return result(std::move(selection), decisive ? SearchStop::kDecisive : SearchStop::kExhausted,
                  "given");
  }

 private:
  Selection decide(Proposal proposal) {
    const Term term = proposal.state.model.last();
    decided_.insert(sorted(term.columns()));
    return selector_.decide(std::move(proposal), term.theta, term.shape.degree);
  }

  // The criterion for comparing whole sets. Stepwise search charges each variable for d candidates,
  // but k variables can be drawn in k! orders.
  double merit(const State& state) const {
    double orders = 0;
    for (Index k = 2; k <= state.size() - root_.size(); ++k) orders += std::log(k);
    return state.criterion - 2 * orders;
  }

  // What a start leads to, if that is better than the current selection.
  std::optional<Selection> consider(std::optional<State> start, const State& current) {
    if (!start || start->size() > options_.max_features) return {};
    const double doubt = options_.penalty / tuning::kDoubt;
    // Stepwise search costs passes. It is for a start that is nearly as good as the selection, and
    // where it has been before, only for one that is much better.
    const double bar = std::min(merit(current), root_.criterion);
    State pruned = stepwise_.stepper().prune(*start);
    if (merit(pruned) < bar + (stepwise_.visited(pruned) ? -doubt : doubt)) {
      Proposal proposal = stepwise_.improve(std::move(pruned));
      const bool known = decided_.count(sorted(proposal.state.support()));
      if (merit(proposal.state) < bar - (known ? doubt : 0)) {
        Selection selection = decide(std::move(proposal));
        if (merit(selection.robust.state) < merit(current) - tuning::kTolerance) return selection;
      }
    }
    // The criterion guards against the number of sets. A first variable needs only the test.
    const bool first = current.size() == root_.size() && start->size() == root_.size() + 1;
    if (!first || root_.model.misfit - start->model.misfit < options_.penalty) return {};
    Selection selection = decide({*start, start->trail});
    if (selection.robust.state.size() == root_.size()) return {};
    return selection;
  }

  static SearchResult result(Selection selection, SearchStop stop, std::string proposer) {
    const Proposal& found = selection.robust;
    return {{found.state.support(), found.path, found.capped ? SearchStop::kMaxFeatures : stop},
            std::move(selection.measured),
            std::move(proposer),
            std::move(selection.runners_up)};
  }

  const Source& source_;
  SearchResponse response_;
  SearchOptions options_;
  ColumnPool pool_;
  Stepwise stepwise_;
  Selector selector_;
  State root_;
  std::set<Indices> decided_;
};

}  // namespace

SearchResult index_search(const Source& source, const Problem& problem,
                          const SearchOptions& options, const Proposers& proposers) {
  return Search(source, problem, options).run(proposers);
}

SearchResult confirm(const Source& source, const Problem& problem, const SearchOptions& options,
                     const Indices& columns, const Vector& theta, Index degree, bool pretested) {
  require(columns.size() >= options.include.size() &&
              std::equal(options.include.begin(), options.include.end(), columns.begin()),
          "the columns must begin with the included ones");
  return Search(source, problem, options).confirm(columns, theta, degree, pretested);
}

}  // namespace singleindex
