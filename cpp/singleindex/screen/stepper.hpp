#pragma once

#include "singleindex/screen/moves.hpp"
#include "singleindex/screen/screen.hpp"

namespace singleindex {

struct IndexSearchOptions : ScreenOptions {
  Index lowest_degree = 1;
  Index highest_degree = 7;
  bool thorough = true;  // Whether to widen the search when the first climb explains little.
};

// A point of the index search: a set of columns, its fit, and the way there.
struct State {
  Indices support;
  IndexFit fit;
  double criterion = kInfinity;
  std::vector<Step> trail;

  Indices sorted_support() const;
};

// Takes single steps between states. The pool must hold every column involved. Threads may share
// one stepper.
class Stepper {
 public:
  Stepper(const Problem& problem, const ColumnPool& pool, const IndexSearchOptions& options,
          double degree_price);

  // The state on these columns, from a rough theta.
  State start(const Indices& support, const Vector& theta) const;
  Linearization linearize(const State& state) const;
  // Up to `each` moves of either kind.
  std::vector<Move> moves(const State& state, const Linearization& near, const Indices& candidates,
                          Index each) const;
  // Adds the column and refits the link alone.
  State add(const State& state, const Move& move) const;
  // Refits the index too.
  State settle(State state, int max_steps) const;
  // Drops columns, weakest first, and returns the best state on the way.
  State prune(State state) const;

 private:
  IndexFit relink(const MatrixView& x, const Vector& theta, const Vector& eta) const;
  State record(State state) const;

  const Problem& problem_;
  const ColumnPool& pool_;
  const IndexSearchOptions& options_;
  DegreeChoice degrees_;
};

}  // namespace singleindex
