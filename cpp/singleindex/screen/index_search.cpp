#include "singleindex/screen/index_search.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "singleindex/screen/beam.hpp"
#include "singleindex/screen/blind_starts.hpp"

namespace singleindex {
namespace {

// Sets differ by whole prices, so fits need no more than this share of a unit of chi-squared.
constexpr double kSearchTolerance = 0.1;
constexpr Index kMovesEach = 2;
constexpr int kSettlingSteps = 10;
constexpr Index kNarrowBeam = 6;
constexpr Index kWideBeam = 48;
// The last resort. A beam costs its width times the cells; the budget bounds that product.
constexpr Index kWidestBeam = 192;
constexpr Index kBeamBudget = 500'000'000;
// A normal response agrees with its own normal scores better than this.
constexpr double kNormalAgreement = 0.98;

class Search {
 public:
  Search(const Source& source, const Problem& problem, const IndexSearchOptions& options)
      : source_(source),
        problem_(problem),
        options_(options),
        pool_(source),
        stepper_(problem, pool_, options, std::log(std::max(problem.effective_rows, 3.0))) {}

  IndexSearchResult run(const Problem& second) {
    root_ = included();
    climb(root_);
    const Vector residual = explore_vectors(root_.fit, stepper_.linearize(hold(root_))).col(1);
    if (open()) try_starts(binned_starts(source_, residual));
    if (options_.thorough) {
      // A beam cannot use more width than there are columns to tell its sets apart.
      const Index wide = std::min(kWideBeam, source_.cols() / 3 + 1);
      if (open()) try_beam(problem_, std::min(kNarrowBeam, wide));
      if (open()) try_starts(paired_starts(source_, residual));
      if (open() && wide > kNarrowBeam) try_beam(second, wide);
      const Index affordable = kBeamBudget / source_.rows() / source_.cols();
      const Index widest = std::min({kWidestBeam, source_.cols() / 3, affordable});
      if (widest > 3 * kWideBeam / 2 && hides_a_link(second)) try_beam(second, widest);
    }
    return {{best_.support, path_, capped_}, best_.fit.theta, best_.fit.shape.degree};
  }

 private:
  bool open() const { return !capped_ && !is_decisive(problem_, best_, root_, options_.price); }

  // A strong link that folds back on itself leaves the response far from normal. So if next to
  // nothing has been found for such a response, one more try is worth its cost.
  bool hides_a_link(const Problem& second) const {
    const Vector weighted = problem_.weights.cwiseProduct(second.response);
    return open() && best_.criterion > root_.criterion - options_.price &&
           weighted.dot(problem_.response) < kNormalAgreement * weighted.dot(second.response);
  }

  const State& hold(const State& state, Indices others = {}) {
    others.insert(others.end(), state.support.begin(), state.support.end());
    pool_.hold(std::move(others));
    return state;
  }

  State included() {
    pool_.hold(options_.include);
    State state = stepper_.start({}, Vector());
    for (const Index column : options_.include) {
      std::vector<Move> moves = stepper_.moves(state, stepper_.linearize(state), {column}, 1);
      // A column that explains nothing, or copies another, still has to enter.
      moves.push_back({column, 0, Vector::Ones(length(state.support) + 1)});
      state = best_of(state, moves);
    }
    state.trail = {state.trail.back()};
    state.trail[0].column = -1;
    return state;
  }

  // Fits every move's link, and the index for the two that then look best.
  State best_of(const State& state, const std::vector<Move>& moves) const {
    std::vector<State> tried;
    for (const Move& move : moves) tried.push_back(stepper_.add(state, move));
    std::stable_sort(tried.begin(), tried.end(),
                     [](const State& a, const State& b) { return a.criterion < b.criterion; });
    State best;
    for (Index k = 0; k < std::min<Index>(2, length(tried)); ++k) {
      if (tried[k].criterion > tried[0].criterion + options_.price / 2) break;
      State settled = stepper_.settle(std::move(tried[k]), kSettlingSteps);
      if (settled.criterion < best.criterion) best = std::move(settled);
    }
    return best;
  }

  // Stepwise search from `best`. One pass gives a shortlist; steps use it until `patience` of them
  // in a row have not helped, and only then is there another pass. A set is accepted at most once,
  // so adding and dropping cannot cycle.
  void climb(State best) {
    best = stepper_.prune(hold(best));
    std::vector<Step> path = best.trail;
    std::set<Indices> accepted{best.sorted_support()};
    bool capped = false;
    for (bool improved = true; improved;) {
      // An earlier climb stood here, and went on from here.
      if (!scanned_.insert(best.sorted_support()).second &&
          best.criterion > best_.criterion - options_.price / 2) {
        return;
      }
      improved = false;
      const Indices listed =
          scan_for_additions(source_, best.support, best.fit, stepper_.linearize(best));
      hold(best, listed);
      State current = best;
      for (Index misses = 0; misses < options_.patience;) {
        Indices candidates;
        std::copy_if(listed.begin(), listed.end(), std::back_inserter(candidates),
                     [&](Index column) { return !contains(current.support, column); });
        State next = best_of(
            current, stepper_.moves(current, stepper_.linearize(current), candidates, kMovesEach));
        if (next.support.empty()) break;
        State pruned = stepper_.prune(next);
        const bool better = pruned.criterion < best.criterion;
        capped = better && length(pruned.support) > options_.max_features;
        if (better && !capped && accepted.insert(pruned.sorted_support()).second) {
          current = best = std::move(pruned);
          misses = 0;
          improved = true;
        } else if (length(next.support) > options_.max_features) {
          break;
        } else {
          current = std::move(next);
          ++misses;
        }
      }
      path = current.trail;
      if (is_narrow(source_)) break;
    }
    if (best.criterion >= best_.criterion - 1e-6) return;
    best_ = std::move(best);
    path_ = std::move(path);
    capped_ = capped;
  }

  void try_beam(const Problem& explored, Index width) {
    const State found = explore(source_, explored, pool_, options_, hold(root_), width);
    // The beam's criterion is not the search's, so its way is retraced under the search's.
    hold(found);
    State state = root_;
    for (Index size = length(root_.support); size < length(found.support); ++size) {
      state = stepper_.add(state, {found.support[size], 0, found.fit.theta.head(size + 1)});
    }
    consider(stepper_.prune(stepper_.settle(std::move(state), kSettlingSteps)));
  }

  void try_starts(const std::vector<BlindStart>& starts) {
    Indices columns;
    for (const BlindStart& start : starts) {
      columns.insert(columns.end(), start.columns.begin(), start.columns.end());
    }
    hold(root_, columns);
    State best;
    for (const BlindStart& start : starts) {
      State state = root_;
      for (Index k = 0; k < length(start.columns); ++k) {
        if (contains(state.support, start.columns[k])) break;
        Move move{start.columns[k], 0, Vector::Zero(length(state.support) + 1)};
        move.theta.tail(k + 1) = start.theta.head(k + 1);
        state = stepper_.add(state, move);
      }
      if (length(state.support) > options_.max_features) continue;
      if (state.criterion < best.criterion) best = std::move(state);
    }
    if (!best.trail.empty()) consider(stepper_.settle(std::move(best), kSettlingSteps));
  }

  // A climb costs passes, so a start must be within half a price of the best to get one.
  void consider(State state) {
    if (state.criterion < best_.criterion + options_.price / 2) climb(std::move(state));
  }

  const Source& source_;
  const Problem& problem_;
  const IndexSearchOptions& options_;
  ColumnPool pool_;
  Stepper stepper_;
  State root_;
  State best_;
  std::vector<Step> path_;
  bool capped_ = false;
  std::set<Indices> scanned_;
};

}  // namespace

IndexSearchResult index_search(const Source& source, Problem problem, const Vector& second_response,
                               const IndexSearchOptions& options) {
  require(problem.rows() == source.rows() && second_response.size() == source.rows(),
          "there must be one response for each row");
  require(1 <= options.lowest_degree && options.lowest_degree <= options.highest_degree,
          "the range of degrees is empty");
  problem.tolerance = kSearchTolerance;
  Problem second = problem;
  second.response = second_response;
  return Search(source, problem, options).run(second);
}

std::vector<Move> best_additions(const Source& source, const Problem& problem,
                                 const Indices& support, const MatrixView& x, const IndexFit& fit,
                                 Index count) {
  const Linearization near(problem, x, fit);
  const Indices candidates = scan_for_additions(source, support, fit, near);
  ColumnPool pool(source);
  pool.hold(candidates);
  return tangent_moves(fit, near, pool, candidates, count);
}

}  // namespace singleindex
