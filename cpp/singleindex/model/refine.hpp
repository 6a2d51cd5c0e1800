#pragma once

#include "singleindex/model/model.hpp"

namespace singleindex {

struct RefineOptions {
  Index lowest_degree = 1;
  Index highest_degree = 12;
  Index most_spline_freedom = 0;  // Splines compete with the polynomials up to this size.
  Index start_degree = 3;         // Of the first fit, which the degrees are compared from.
  Indices only_degrees;           // As in Shape; fixes the degree at the highest listed.
  bool polynomial_tails = false;
  bool move_index = true;
  // Scales the penalty by the sandwich variance of the link's coefficients. That predicts less
  // well, but a link that follows the noisiest rows would mislead a test.
  bool robust_degree = false;
};

// A model, and the problem that it solves: refining may have estimated the family's scale.
struct Fit {
  Problem problem;
  Model model;
};

// Alternates Gauss-Newton on the indices with choosing each link's degree and tails by BIC. For a
// single index the line, with its own theta, is always a candidate.
Fit refine(Problem problem, const Model& start, const RefineOptions& options);
// From the variables of each index, and their thetas end to end.
Fit refine(Problem problem, const std::vector<Variables>& indices, const Vector& theta,
           const RefineOptions& options);
inline Fit refine(Problem problem, const Variables& variables, const Vector& theta,
                  const RefineOptions& options) {
  return refine(std::move(problem), std::vector<Variables>{variables}, theta, options);
}

// BIC of a single index's link, on leave-one-out errors, as refining uses it.
double link_criterion(const Fit& fit);

// The same indices with more flexible links. A link that predicts best leaves a bias as large as
// the noise, and intervals need it smaller.
Fit undersmoothed(Fit fit, Index most_spline_freedom);

// The model with its links' shapes kept, fitted to a problem with the same rows.
Fit refitted(Problem problem, const Model& model);

// The best index and link, given these coefficients of the controls.
Fit with_control_coefs(const Fit& fit, const Vector& coefs);

}  // namespace singleindex
