#pragma once

#include "singleindex/base/context.hpp"
#include "singleindex/penalized/hessian.hpp"
#include "singleindex/penalized/penalty.hpp"

namespace singleindex {

// Minimises |target - design * coefs|² / 2 + penalties over the columns that are in play.
class ActiveSet {
 public:
  // Empties the set.
  void reset(Vector target, bool ridge = false);
  void append(Matrix columns, const VectorView& coefs);
  // Keeps these positions, which ascend.
  void keep(const Indices& positions);

  // Coordinate descent until no violation exceeds `tolerance`. Returns whether it got there.
  bool solve(const std::vector<Penalty>& penalties, double tolerance, const Context& context);

  Index size() const { return coefs_.size(); }
  const Vector& coefs() const { return coefs_; }
  const Vector& residual() const;
  // How much each row's fitted value follows its own target, with the signs held.
  Vector leverage(const std::vector<Penalty>& penalties) const;
  // Their sum, were the columns orthogonal.
  double freedom(const std::vector<Penalty>& penalties) const;

 private:
  struct Iterate {
    Vector coefs;
    Vector scores;
  };

  Index most_in_gram() const;
  bool has_gram() const { return size() <= most_in_gram(); }
  Indices nonzero() const;
  Hessian hessian(const Indices& active) const;
  // How far every score falls when these coefficients change by so much.
  Vector fall_in_scores(const Indices& active, const Vector& change) const;
  void sweep(const std::vector<Penalty>& penalties);
  void extrapolate(const std::vector<Penalty>& penalties, const Iterate& earlier);
  bool newton_step(const std::vector<Penalty>& penalties);
  bool conjugate_gradients(const std::vector<Penalty>& penalties, double tolerance,
                           const Context& context);

  bool lean_ = false;  // Whether a Gram matrix would be rebuilt too soon to pay.
  Vector target_;
  Matrix design_;  // The leading size() columns count; likewise in the Gram matrix.
  Matrix gram_;
  Vector curvatures_;
  Vector coefs_;
  Vector with_target_;       // design' * target.
  Vector scores_;            // design' * residual.
  mutable Vector residual_;  // Empty until it is asked for.
};

}  // namespace singleindex
