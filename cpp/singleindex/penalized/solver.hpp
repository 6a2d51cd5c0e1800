#pragma once

#include "singleindex/pass/pool.hpp"
#include "singleindex/penalized/active_set.hpp"

namespace singleindex {

// Minimises, over all standardised columns X of a source,
//     |target - diag(multiplier) X b - free a|² / 2 + penalty(b),
// warm-started from its last solution. It works on the active set, then the strong set, and ends
// with a check of optimality over every column.
class PenalizedSolver {
 public:
  PenalizedSolver(const BlockSource& source, PenaltyFamily family, double tolerance);

  // Fixed effects, if given, are free too.
  void set_problem(Vector multiplier, const Vector& target, const Matrix& free,
                   std::optional<Demeaning> absorbed);
  // The lowest level at which no penalised column enters. Call it before solve().
  double critical_level();
  // For a problem that will not be set again. Call it after critical_level().
  void enter_all_if_few();
  // Returns whether it converged.
  bool solve(double alpha);

  const Indices& members() const { return members_; }
  const Vector& coefs() const { return active_.coefs(); }
  const Scaling& scaling(Index column) const { return source_.block().scaling(column); }
  Vector index() const;  // X b.
  const Vector& residual() const { return active_.residual(); }
  Vector leverage() const { return active_.leverage(penalties_); }
  double freedom() const { return active_.freedom(penalties_); }

 private:
  Matrix outside_free(Matrix columns) const;
  void refresh_bounds(const Vector& direction);
  Indices suspects(double alpha, double slack) const;
  Vector scores(const Indices& columns, const Vector& direction);
  bool admit(const Indices& candidates, double alpha, const Vector& direction);
  void enter(const Indices& columns, const Vector& coefs);
  void retire_zeros();
  void extend_penalties(double alpha);

  const BlockSource& source_;
  PenaltyFamily family_;
  double tolerance_;
  ColumnPool pool_;
  ActiveSet active_;
  Indices members_;
  std::vector<char> is_member_;
  std::vector<Penalty> penalties_;
  Vector multiplier_;
  Matrix free_basis_;
  std::optional<Demeaning> absorbed_;
  Vector entry_levels_;  // Each column's penalty slope at zero, for alpha = 1.
  Vector bounds_;        // On each column's |x' direction|, for this direction:
  Vector bounded_direction_;
  double previous_alpha_ = 0;
  bool holds_all_ = false;
};

}  // namespace singleindex
