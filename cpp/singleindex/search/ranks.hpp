#pragma once

#include "singleindex/model/problem.hpp"

namespace singleindex {

// The normal quantiles of the weighted mid-ranks, standardised. A monotone transform of y keeps the
// index, and stops a flexible link from chasing extreme responses. Ties share a score, so the
// order of the rows does not matter.
Vector normal_scores(const Vector& values, const Vector& weights);

// Turns a gain in -2 log-likelihood under normal noise into one that allows for ties in y.
//
// Ties leave a response short of information: a few columns out of thousands can all but separate
// five cases from the zeros, which under normal noise would be overwhelming evidence. So a fit that
// explains the share R² of n rows is credited with -n log(1 - k R²) / k, where k makes an exact fit
// worth the entropy of y. Without ties k is all but 1.
class TieCorrection {
 public:
  TieCorrection() = default;  // Corrects nothing.
  TieCorrection(const Problem& problem, const Vector& y);

  double operator()(double gain) const;

 private:
  double rows_ = 1;
  double k_ = 1;
};

// By Jarque and Bera's test of skewness and kurtosis.
bool is_normal(const Vector& values);

// With weighted mean 0 and variance 1; zeros if the values are constant.
Vector standardized(Vector values, const Vector& weights);

}  // namespace singleindex
