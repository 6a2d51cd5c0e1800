#include "singleindex/search/selector.hpp"

#include <cmath>
#include <numeric>

#include "singleindex/model/fill.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

// Over columns at even steps, which no response has chosen.
Vector row_sizes(const Source& source) {
  // The rows may be very many, and a fetch from another machine is slow.
  const Index at_once = std::max<Index>(8, (1 << 20) / source.rows());
  const Index count = std::min(source.cols(), tuning::kSampledColumns);
  Vector sizes = Vector::Zero(source.rows());
  for (Index k = 0; k < count;) {
    Indices columns;
    for (; k < count && length(columns) < at_once; ++k)
      columns.push_back(k * source.cols() / count);
    Matrix x = source.gather(columns);
    for (auto values : x.colwise()) {
      find_scaling(values, source.weights(), Outliers::kWinsorized, 0).apply(values);
      sizes += values.cwiseAbs2() / count;
    }
  }
  return sizes;
}

// The robust variance of a variable's score over the classical one, on average from `first` on.
double variance_ratio(const Problem& problem, const Model& model, Index first) {
  const Term& term = model.last();
  if (term.size() < first + 2) return 1;
  const WorkingProblem working(problem, model.eta);
  const Vector squares = working.weighed(working.residual).cwiseAbs2();
  double sum = 0;
  for (Index j = first; j < term.size(); ++j) {
    const Vector sizes = term.variables[j].values->rowwise().squaredNorm();
    sum += sizes.dot(squares) / (sizes.sum() * squares.mean() + kExactFit);
  }
  return sum / (term.size() - first);
}

}  // namespace

Selector::Selector(const Source& source, ColumnPool& pool, Stepwise& stepwise,
                   const Problem& problem, const SearchOptions& options, bool exchangeable)
    : source_(source),
      pool_(pool),
      stepwise_(stepwise),
      problem_(problem),
      options_(options),
      test_{options.penalty, options.uses("t test"), options.uses("permutation test"),
            options.uses("variance weights"), options.uses("unwhitened test")},
      exchangeable_(exchangeable) {
  problem_.family = problem.family->resistant();
  problem_.tolerance = tuning::kTolerance;
  // With fewer columns, the check on the mean keeps those that move the spread under the level.
  if (source.cols() <= tuning::kLeaders || !options.uses("row sizes")) return;
  test_.row_sizes = [&source, sizes = std::make_shared<Vector>()]() -> const Vector& {
    if (sizes->size() == 0) *sizes = row_sizes(source);
    return *sizes;
  };
}

Fit Selector::fit_measured(const Variables& given, const Vector& theta, Index degree) const {
  const Variables variables = completed(given, problem_);
  RefineOptions how;
  how.highest_degree = options_.highest_degree;
  how.start_degree = degree;
  how.robust_degree = true;
  Fit fit = refine(problem_, variables, theta, how);
  // Only additive noise has a likelihood for the whitened rows.
  if (problem_.dependence->independent() || !problem_.family->traits().additive) return fit;
  // Reweighting single rows would undo the whitening, so gross errors are pulled in beforehand.
  Problem whitened = problem_;
  const Vector& eta = fit.model.eta;
  whitened.family =
      squared_error(eta + fit.problem.family->derivatives(eta).score, problem_.weights());
  whitened.whitens = true;
  return refine(std::move(whitened), variables, theta, how);
}

bool Selector::moves_mean(const Evidence& measured) const {
  return !options_.uses("mean check") ||
         measured.sandwich >= std::min(tuning::kMeanCheck, options_.penalty / tuning::kDoubt);
}

// A column whose spread lies in one row cannot have a p-value far below 1 / n, so an equal share of
// the level leaves it untestable. Its single-unit test gets a share in proportion to 1 / m, where
// it has the m-th highest leverage of all columns. The shares depend on X alone and sum to one, so
// Bonferroni's bound still holds.
bool Selector::passes(const Evidence& evidence, Index column) const {
  if (evidence.statistic >= options_.penalty) return true;
  if (!options_.uses("single rows")) return false;
  const double columns = source_.cols();
  const double level = std::min(2 * columns * std::erfc(std::sqrt(options_.penalty / 2)), 1.0);
  const auto rivals =
      static_cast<Index>(std::min(level / (1 + std::log(columns)) / evidence.single_unit, columns));
  if (rivals == 0) return false;
  const std::vector<Candidate> leaders = source_.rank(LeverageQuery{{rivals + 1}}).leaders[0];
  const double bar = rivals < length(leaders) ? leaders[rivals].score : 0;
  return std::any_of(leaders.begin(), leaders.end(), [&](const Candidate& leader) {
    return leader.column == column && leader.score > bar;
  });
}

bool Selector::holds(const Selection& selection, Index position) const {
  const auto& [problem, model] = selection.measured;
  const Evidence measured = evidence_for(problem, model, position, test_);
  if (measured.spurious) return false;
  if (!moves_mean(measured)) {
    // An outlier in the column can take up its whole test.
    const Variable& winsorized = selection.robust.state.model.last().variables[position];
    if (winsorized.values == model.last().variables[position].values) return false;
    const Model without = model.drop(problem, position, model.last().shape);
    if (!moves_mean(EntryTest(problem, without, test_).of(*winsorized.values))) return false;
  }
  if (measured.statistic >= options_.penalty) return true;
  const Problem& proposing = stepwise_.stepper().problem();
  return (exchangeable_ &&
          evidence_for(proposing, selection.robust.state.model, position, test_).statistic >=
              options_.penalty) ||
         passes(measured, model.last().variables[position].column);
}

Indices Selector::weakest_first(const State& state) const {
  Indices positions(state.size() - length(options_.include));
  std::iota(positions.begin(), positions.end(), length(options_.include));
  if (length(positions) < 2) return positions;
  const Vector wald = stepwise_.stepper().wald(state);
  std::stable_sort(positions.begin(), positions.end(),
                   [&](Index a, Index b) { return wald[a] < wald[b]; });
  return positions;
}

bool Selector::drop_failing(Selection& selection) const {
  const State& state = selection.robust.state;
  const Stepper& stepper = stepwise_.stepper();
  const Vector wald = tested_before_.empty() || state.size() < 2 ? Vector() : stepper.wald(state);
  for (const Index position : weakest_first(state)) {
    const bool beyond_doubt =
        wald.size() > 0 && wald[position] > tuning::kDecisiveGain * options_.penalty;
    if (beyond_doubt && contains(tested_before_, state.support()[position])) continue;
    if (holds(selection, position)) continue;
    const auto& [problem, model] = selection.measured;
    const Term rest = model.drop(problem, position, model.last().shape).last();
    selection.measured = fit_measured(rest.variables, rest.theta, model.last().shape.degree);
    State smaller = stepper.completed(stepper.drop(state, position));
    selection.robust = {smaller, smaller.trail};
    return true;
  }
  return false;
}

// A search can tune a whole set to the noise, so that each variable looks needed given the others.
// For independent rows with equal noise the criterion rules that out. Otherwise it overstates the
// evidence, so the set is taken apart again, and each step is credited with its entry test.
Proposal Selector::supported_part(Proposal proposal) const {
  const Stepper& stepper = stepwise_.stepper();
  State state = proposal.state;
  double surplus = 0, least = 0;
  while (state.size() > length(options_.include)) {
    const Index position = weakest_first(state).front();
    surplus +=
        evidence_for(stepper.problem(), state.model, position, test_).statistic - options_.penalty;
    state = stepper.drop(state, position);
    if (surplus >= least) continue;
    least = surplus;
    proposal = {state, state.trail};
  }
  return proposal;
}

Index Selector::add_passing(Selection& selection, const Indices& candidates) {
  const auto& [problem, model] = selection.measured;
  const State& state = selection.robust.state;
  const Stepper& stepper = stepwise_.stepper();
  const EntryTest on_measured(problem, model, test_);
  const EntryTest on_robust(stepper.problem(), state.model, test_);

  // Only the candidates whose plain score comes near the critical value need the test.
  std::map<Index, double> scores;
  const auto screen = [&](const Problem& fitted, const Model& at, const EntryTest& test,
                          Outliers outliers) {
    const Variables variables = pool_.variables(candidates, outliers);
    for (const EntryTest* version : test.versions()) {
      const Linearization& near = version->near();
      for (const Move& move : tangent_moves(fitted, at, near, variables, length(candidates))) {
        const double left = std::max(near.residual.squaredNorm() - move.gain, 0.0);
        const double score =
            move.gain / std::max(left / fitted.family->effective_rows(), kExactFit);
        if (score < options_.penalty / tuning::kDoubt) break;
        scores[move.variable.column] = std::max(scores[move.variable.column], score);
      }
    }
  };
  screen(problem, model, on_measured, Outliers::kAsMeasured);
  if (exchangeable_) screen(stepper.problem(), state.model, on_robust, Outliers::kWinsorized);

  std::vector<Candidate> ordered;
  selection.runners_up.clear();
  for (const auto& [column, score] : scores) selection.runners_up.push_back(column);
  // Rounded, so that copies of a column in other units tie.
  for (const auto& [column, score] : scores) ordered.push_back({column, static_cast<float>(score)});
  std::sort(ordered.begin(), ordered.end());
  const auto first = std::find_if(ordered.begin(), ordered.end(), [&](const Candidate& candidate) {
    const Index column = candidate.column;
    const Evidence measured = on_measured.of(*pool_.variable(column, Outliers::kAsMeasured).values);
    const auto winsorized = pool_.variable(column, Outliers::kWinsorized).values;
    return (moves_mean(measured) || moves_mean(on_measured.of(*winsorized))) &&
           (passes(measured, column) ||
            (exchangeable_ && on_robust.of(*winsorized).statistic >= options_.penalty));
  });
  const Index best = first == ordered.end() ? -1 : first->column;
  selection.robust.capped = best >= 0 && state.size() >= options_.max_features;
  if (best < 0 || selection.robust.capped) return -1;

  const auto step = [&, &problem = problem](const Model& at, const EntryTest& test,
                                            Outliers outliers) {
    const Variable variable = pool_.variable(best, outliers);
    const std::vector<Move> moves = tangent_moves(problem, at, test.near(), {variable}, 1);
    if (!moves.empty()) return moves[0];
    Move idle{variable, 0, Vector::Zero(at.last().width() + variable.width())};
    idle.theta.head(at.last().width()) = at.last().theta;
    return idle;
  };
  const Move move = step(model, on_measured, Outliers::kAsMeasured);
  Variables variables = model.last().variables;
  variables.push_back(move.variable);
  State larger = stepper.completed(
      stepper.add_best(state, {step(state.model, on_robust, Outliers::kWinsorized)}));
  selection.measured = fit_measured(variables, move.theta, model.last().shape.degree);
  selection.robust = {larger, larger.trail};
  return best;
}

Selection Selector::decide(Proposal proposal, Vector theta, Index degree) {
  proposal.state = stepwise_.stepper().completed(std::move(proposal.state));
  const Dependence& rows = *problem_.dependence;
  const bool unsure = (!rows.independent() && !rows.known()) ||
                      variance_ratio(stepwise_.stepper().problem(), proposal.state.model,
                                     length(options_.include)) > tuning::kUnequalNoise;
  if (unsure && options_.uses("set check")) {
    proposal = supported_part(std::move(proposal));
    if (proposal.state.width() < theta.size()) theta = proposal.state.model.last().theta;
  }
  const Indices proposed = proposal.state.support();
  pool_.hold(proposed);
  Selection selection{
      std::move(proposal),
      fit_measured(pool_.variables(proposed, Outliers::kAsMeasured), theta, degree)};
  if (!options_.uses("entry test")) return selection;
  // A column is added at most once, so adding and dropping cannot cycle.
  Indices added;
  for (std::set<Indices> scanned;;) {
    while (drop_failing(selection)) continue;
    const Indices support = selection.robust.state.support();
    if (!scanned.insert(sorted(support)).second) return selection;

    std::vector<Query> queries;
    if (!is_narrow(source_)) {
      const EntryTest test(selection.measured.problem, selection.measured.model, test_);
      for (const EntryTest* version : test.versions()) {
        queries.push_back(tangent_query(version->near(), Outliers::kAsMeasured,
                                        tuning::kShortlist + length(support)));
      }
    }
    Indices candidates = stepwise_.shortlist(selection.robust.state, std::move(queries));
    pool_.hold(candidates);
    const bool was_capped = selection.robust.capped;
    const Index before = length(added);
    for (;;) {
      const auto tried = [&](Index column) { return contains(added, column); };
      candidates.erase(std::remove_if(candidates.begin(), candidates.end(), tried),
                       candidates.end());
      const Index column = add_passing(selection, candidates);
      if (column < 0) break;
      added.push_back(column);
    }
    if (length(added) > before) continue;
    selection.robust.capped = selection.robust.capped || was_capped;
    return selection;
  }
}

}  // namespace singleindex
