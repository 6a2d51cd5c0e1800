#pragma once

#include "singleindex/base/cholesky.hpp"
#include "singleindex/model/model.hpp"

namespace singleindex {

// The derivatives of a model's predictor. The search, the entry test and the sandwich all use it.
struct Jacobian {
  Jacobian(const Problem& problem, const Model& model);

  // One column for each of the model's linear coefficients, then for each term's tangent basis.
  Matrix values;
  // For each term, the directions in which theta can move, as columns. The link absorbs the
  // length of theta, so there is one fewer than there are variables.
  std::vector<Matrix> tangent_bases;
  Vector slope;  // Of the last term.
};

// The model near a fit, as a least-squares problem in its linear coefficients and its indices.
struct Linearization {
  Linearization(const Problem& problem, const Model& model);

  // The change in each term's theta, from the coordinates of a step.
  std::vector<Vector> index_steps(const Vector& step) const;
  // Wald's statistic for each variable of the model's term t, on one degree of freedom.
  Vector wald(const Term& term, Index t, double dispersion) const;
  // One Gauss-Newton step with these columns joining the last term's index.
  struct Extension {
    Vector coefs;
    double gain;  // The fall in deviance that they bring.
    Index rank;
    Vector step;  // The coordinates of the step in the model's own parameters.
  };
  Extension extension(const MatrixView& x) const { return beside(jacobian.slope.asDiagonal() * x); }
  // The same with these columns added to the predictor.
  Extension beside(Matrix u) const;

  // The part of a weighed vector that is orthogonal to the Jacobian.
  Vector outside(const Vector& weighed) const;

  WorkingProblem working;
  Jacobian jacobian;  // Its values are weighed, as is the residual.
  Vector residual;
  Cholesky factor;
  Vector coordinates;  // Of the residual, in the Jacobian's orthonormal basis.
};

}  // namespace singleindex
