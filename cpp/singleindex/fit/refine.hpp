#pragma once

#include "singleindex/fit/index_fit.hpp"

namespace singleindex {

// Huber's threshold, as `multiple` times a quantile of the residuals' sizes.
struct HuberRule {
  double multiple = 0;  // Zero leaves the problem's loss as it is.
  double quantile = 0.5;
};

struct RefineOptions {
  Index lowest_degree = 1;
  Index highest_degree = 12;
  Index start_degree = 3;  // Degrees up to this one are all tried, whether or not each helps.
  Indices only_degrees;    // As in Shape; fixes the degree at the highest listed.
  bool polynomial_tails = false;
  bool move_index = true;
  HuberRule huber;
};

struct RefinedFit : IndexFit {
  Loss loss;
};

// The fit that is reported: alternates Gauss-Newton on the index with choosing the link's degree
// and tails by BIC.
RefinedFit refine(Problem problem, const MatrixView& x, const Vector& theta,
                  const RefineOptions& options);

// The same index, with a link of another degree.
RefinedFit with_degree(Problem problem, const RefinedFit& fit, Index degree);

}  // namespace singleindex
