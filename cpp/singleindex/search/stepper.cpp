#include "singleindex/search/stepper.hpp"

#include "singleindex/base/tails.hpp"
#include "singleindex/model/fill.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {

Stepper::Stepper(Problem problem, const SearchOptions& options, TieCorrection ties,
                 Index highest_degree, double degree_penalty)
    : problem_(std::move(problem)),
      options_(options),
      ties_(ties),
      constant_(Model::constant(problem_)),
      shape_{options.fixed_degree > 0 ? options.fixed_degree
                                      : std::min(highest_degree, options.highest_degree)},
      degrees_{std::max<Index>(options.fixed_degree, 1), degree_penalty} {}

// A column costs one parameter: the first takes the link's slope, the others turn the index.
State Stepper::record(Model model, std::vector<Step> trail, Index column, bool added) const {
  const Index size = model.last().width(),
              controls = problem_.controls.cols() + problem_.absorbed_rank();
  const Index bends = size > 0 ? model.last().shape.degree - 1 : 0;
  // n log RSS overstates the evidence as parameters use up units (Bartlett's correction).
  const double units = problem_.dependence->units(problem_.rows());
  const double share = units / problem_.rows();
  const double correction =
      units / std::max(units - 1 - share * controls - (1 + size + bends) / 2.0, 1.0);
  double penalty = degrees_.penalty * bends;
  for (const Variable& variable : model.last().variables) {
    penalty += on_freedom(options_.penalty, variable.width());
  }
  const double criterion =
      constant_.misfit - ties_(constant_.misfit - model.misfit) + correction * penalty;
  trail.push_back({column, added, model.deviance, 1 + controls + size + bends, criterion});
  return {std::move(model), criterion, std::move(trail)};
}

State Stepper::start(const Variables& variables, const Vector& theta) const {
  if (variables.empty()) return record(constant_, {}, -1, true);
  const Term term(variables, theta, shape_, problem_.rows());
  return record(constant_.with(problem_, term, &degrees_), {}, -1, true);
}

std::vector<Move> Stepper::moves(const State& state, const Variables& candidates,
                                 Index count) const {
  return tangent_moves(problem_, state.model, state.model.linearize(problem_), candidates, count);
}

State Stepper::add(const State& state, const Move& move) const {
  return record(state.model.add(problem_, move.variable, move.theta, shape_, &degrees_),
                state.trail, move.variable.column, true);
}

State Stepper::extend(State state, const Variables& variables, const Vector& theta) const {
  for (const Variable& variable : variables) {
    state = add(state, {variable, 0, theta.head(state.width() + variable.width())});
  }
  return refit(std::move(state), tuning::kSteps);
}

State Stepper::add_best(const State& state, const std::vector<Move>& moves) const {
  std::vector<State> tried;
  for (const Move& move : moves) tried.push_back(add(state, move));
  std::stable_sort(tried.begin(), tried.end(),
                   [](const State& a, const State& b) { return a.criterion < b.criterion; });
  const double bar = tried.at(0).criterion + options_.penalty / tuning::kDoubt;
  State best = refit(std::move(tried[0]), tuning::kSteps);
  for (Index k = 1; k < std::min(tuning::kMoves, length(tried)) && tried[k].criterion <= bar; ++k) {
    State other = refit(std::move(tried[k]), tuning::kSteps);
    if (other.criterion < best.criterion) best = std::move(other);
  }
  return best;
}

State Stepper::drop(const State& state, Index position) const {
  const Index column = state.model.last().variables[position].column;
  return refit(
      record(state.model.drop(problem_, position, shape_, &degrees_), state.trail, column, false),
      tuning::kSteps);
}

State Stepper::refit(State state, int max_steps) const {
  Model model = std::move(state.model);
  for (bool changed = model.last().width() > 1; changed;) {
    const double before = model.misfit;
    const Index degree = model.last().shape.degree;
    model = model.refit(problem_, max_steps);
    if (before - model.misfit < 1) break;
    const Term& term = model.last();
    model =
        model.with(problem_, Term(term.variables, term.theta, shape_, problem_.rows()), &degrees_);
    changed = model.last().shape.degree != degree && model.misfit < before - 1;
  }
  const Step last = state.trail.back();
  state.trail.pop_back();
  return record(std::move(model), std::move(state.trail), last.column, last.added);
}

State Stepper::completed(State state) const {
  const Term& term = state.model.last();
  if (!has_gaps(term.variables)) return state;
  state.model = state.model.with(
      problem_,
      Term(singleindex::completed(term.variables, problem_), term.theta, shape_, problem_.rows()),
      &degrees_);
  return refit(std::move(state), tuning::kSteps);
}

Vector Stepper::wald(const State& state) const {
  const Model& model = state.model;
  return model.linearize(problem_).wald(model.last(), 0,
                                        problem_.family->dispersion(model.deviance));
}

State Stepper::prune(State state) const {
  State best = state;
  // Included variables come first. A lone variable has no Wald statistic, and is always tried.
  for (const Index kept = length(options_.include); state.size() > kept;) {
    Index weakest = 0;
    if (state.size() > 1) {
      const double least = wald(state).tail(state.size() - kept).minCoeff(&weakest);
      if (least > tuning::kDoubt * options_.penalty) break;
    }
    state = drop(state, kept + weakest);
    if (state.criterion <= best.criterion) best = state;
  }
  return best;
}

}  // namespace singleindex
