#pragma once

#include "singleindex/base/cholesky.hpp"
#include "singleindex/fit/link_fit.hpp"

namespace singleindex {

// A single-index model on a few columns X: z = X theta, with |theta| = 1.
struct IndexFit : LinkFit {
  Vector theta;
  bool converged = true;
};

IndexFit fit_at(const Problem& problem, const MatrixView& x, const Vector& theta, Shape shape,
                const Vector& eta, const DegreeChoice* choice = nullptr);

// The model near a fit, as a least-squares problem in (controls, link, index).
struct Linearization {
  Linearization(const Problem& problem, const MatrixView& x, const IndexFit& fit);

  // The change in theta, from whitened coordinates of a step.
  Vector index_step(const Vector& coordinates) const;
  // Each theta_j² over its variance, for a dispersion of 1.
  Vector wald(const Vector& theta) const;

  Vector root;   // Square roots of weight times curvature. The next three include this factor.
  Vector slope;  // g'(z); 1 when there is no index yet.
  Vector residual;
  Matrix jacobian;
  Matrix directions;  // The changes in theta that the Jacobian's last columns stand for.
  Cholesky factor;
  Vector whitened;  // The residual's coordinates in the Jacobian's orthonormal basis.
};

// Gauss-Newton on theta, with the link refitted at every trial point.
IndexFit descend(const Problem& problem, const MatrixView& x, IndexFit fit, int max_steps);

}  // namespace singleindex
