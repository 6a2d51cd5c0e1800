#pragma once

#include "singleindex/model/model.hpp"

namespace singleindex {

struct RefineOptions {
  Index lowest_degree = 1;
  Index highest_degree = 12;
  Index start_degree = 3;  // Of the first fit, which the degrees are compared from.
  Indices only_degrees;    // As in Shape; fixes the degree at the highest listed.
  bool polynomial_tails = false;
  bool move_index = true;
  // Scales each degree's penalty by the sandwich variance of its coefficient. That predicts less
  // well, but a link that follows the noisiest rows would mislead a test.
  bool robust_degree = false;
};

// A model, and the problem that it solves: refining may have estimated the family's scale.
struct Fit {
  Problem problem;
  Model model;
};

// Alternates Gauss-Newton on the index with choosing the link's degree and tails by BIC. The line,
// with its own theta, is always a candidate.
Fit refine(Problem problem, const Variables& variables, const Vector& theta,
           const RefineOptions& options);

// The same index, with a link of another degree.
Fit with_degree(Fit fit, Index degree);

// A curved link, held at each end from where it passes the family's bound on the predictor. Rows
// there all have one label, so nothing else stops a polynomial from reaching log-odds of hundreds.
Link cap_predictor(const Problem& problem, const Model& model);

}  // namespace singleindex
