#pragma once

#include "singleindex/model/refine.hpp"

namespace singleindex {

// A shrunken fit with many small indices, built in stages: a line in every variable; a curve in
// those that bend most; then, twice, curves in the sums and differences of the best pairs, which
// together make their interactions.
//
// Each block of coefficients has a normal prior. A curve's is a random walk of its spline's
// coefficients. The variances are estimated by restricted maximum likelihood, with Fellner and
// Schall's update, and shrunk towards those of the blocks of their kind.
class SmoothFit {
 public:
  static constexpr Index kStages = 4;

  SmoothFit(Problem problem, Variables variables);

  // The stages' fits, averaged with these weights. Terms that are all but zero are left out.
  Fit averaged(const Vector& weights) const;

 private:
  enum Kind { kLine, kCurve, kPair };
  struct Part {
    Kind kind;
    Term term;
    Matrix map;  // From its coefficients to a line's theta, or to the link's.
    Index first = 0;
    double variance = 0;
  };
  using Offer = std::vector<Part>;  // Parts that enter together.

  static Part line(const Variable& variable, const Vector& weights);
  Offer curve(Kind kind, Variables variables, const Vector& theta, Index freedom) const;
  Matrix columns(const Part& part) const;
  std::vector<Offer> curves() const;
  std::vector<Offer> pairs() const;
  void add(Offer parts);
  void add_best(std::vector<Offer>& offers, Index count);
  void solve();
  Vector fitted(const Part& part, const Vector& coefs) const;

  Problem problem_;
  std::vector<Part> parts_;
  Matrix design_;  // The controls, a constant, then the parts.
  Vector coefs_, effects_, eta_;
  double noise_ = 1;  // The variance of a row's working residual.
  double start_variance_ = 1;
  std::vector<std::pair<Vector, Vector>> stages_;  // The coefficients and the fixed effects.
};

}  // namespace singleindex
