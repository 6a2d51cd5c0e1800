#pragma once

#include "singleindex/search/moves.hpp"
#include "singleindex/search/options.hpp"
#include "singleindex/search/ranks.hpp"

namespace singleindex {

// A point of the search: a model, its criterion, and the way there.
struct State {
  Model model;
  double criterion = kInfinity;
  std::vector<Step> trail;

  Index size() const { return model.last().size(); }
  Index width() const { return model.last().width(); }
  Indices support() const { return model.last().columns(); }
};

// Takes single steps between states, under the criterion
//     -2 log-likelihood + penalty * variables + degree penalty * (degree - 1),
// with the likelihood corrected for ties. A category's penalty has the same tail on its degrees of
// freedom. The problem is one of least squares. Threads may share a
// stepper.
class Stepper {
 public:
  Stepper(Problem problem, const SearchOptions& options, TieCorrection ties, Index highest_degree,
          double degree_penalty);

  const Problem& problem() const { return problem_; }
  const TieCorrection& ties() const { return ties_; }

  // The state on these variables, from a rough theta.
  State start(const Variables& variables, const Vector& theta) const;
  // The best `count` moves by the tangent score.
  std::vector<Move> moves(const State& state, const Variables& candidates, Index count) const;
  // Adds the variable and refits the link alone.
  State add(const State& state, const Move& move) const;
  // Adds several, one step each, and refits the index. `theta` covers the state's variables first.
  State extend(State state, const Variables& variables, const Vector& theta) const;
  // Tries every move, and refits the index for those that then look best.
  State add_best(const State& state, const std::vector<Move>& moves) const;
  // Drops a variable and refits the index.
  State drop(const State& state, Index position) const;
  // Refits the index and the link.
  State refit(State state, int max_steps) const;
  // Fills the variables' gaps from each other, and refits.
  State completed(State state) const;

  // Of each variable, on one degree of freedom.
  Vector wald(const State& state) const;

  // Drops variables, weakest first, and returns the best state on the way.
  State prune(State state) const;

 private:
  State record(Model model, std::vector<Step> trail, Index column, bool added) const;

  Problem problem_;
  const SearchOptions& options_;
  TieCorrection ties_;
  Model constant_;
  Shape shape_;
  DegreeChoice degrees_;
};

}  // namespace singleindex
