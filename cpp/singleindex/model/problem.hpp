#pragma once

#include <optional>

#include "singleindex/base/context.hpp"
#include "singleindex/controls/fixed_effects.hpp"
#include "singleindex/dependence/dependence.hpp"
#include "singleindex/family/family.hpp"

namespace singleindex {

// What is being fitted. An additive response and the controls are standardised.
struct Problem {
  explicit Problem(SharedFamily response, Matrix linear_terms = {},
                   SharedDependence row_dependence = independent_rows(), Context how = Context());

  SharedFamily family;
  Matrix controls;
  SharedEffects absorbed;  // Further controls, or null.
  SharedDependence dependence;
  Context context;
  // Whether fits whiten the rows (generalised least squares), or work as if they were independent.
  bool whitens = false;
  // If given, it is used in place of the one that the residuals suggest.
  std::optional<Whitening> whitening;
  // If not empty, the standard deviation of each row's working residual, up to a factor.
  Vector spread;
  // Iterations stop when they would gain less than this, in units of chi-squared.
  double tolerance = 1e-9;

  Index rows() const { return family->rows(); }
  Index absorbed_rank() const { return absorbed ? absorbed->rank() : 0; }
  const Vector& weights() const { return family->weights(); }
  double deviance(const Vector& eta) const { return weights().dot(family->deviance(eta)); }
};

// The problem near a predictor, as least squares: |weigh(residual - change in eta)|².
class WorkingProblem {
 public:
  WorkingProblem(const Problem& problem, const Vector& eta);

  // Scales the rows by the root of weight times curvature, projects out the fixed effects, and
  // whitens them.
  void weigh(Eigen::Ref<Matrix> columns) const;
  void weigh_transposed(Eigen::Ref<Matrix> columns) const;
  Vector weighed(Vector column) const;
  // The v for which x'v is the score of adding x to the predictor.
  Vector row_scores() const;

  // The family's coupling of columns that are weighed already.
  Matrix coupling(const Family& family, const Vector& eta, const MatrixView& weighed) const;

  // The fixed effects that best fit this change in the predictor, or none without any.
  Vector effects(const Vector& change) const;

  Vector root;
  Vector residual;  // On the scale of eta.
  Whitening whitening;

 private:
  std::optional<Demeaning> demeaning_;
  SharedDependence dependence_;
  bool unweighted_;
};

}  // namespace singleindex
