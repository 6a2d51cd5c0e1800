#pragma once

#include "singleindex/base/quantile.hpp"
#include "singleindex/base/types.hpp"

namespace singleindex {

// A series in u = (z - center) / scale between the joins, continued along its tangent outside them,
// and constant outside `held`. A bare polynomial explodes on heavy-tailed columns. The terms are
// h_k(u), or with `knots` a constant and the cubic B-splines after the first. The link is linear in
// its coefficients, tails included.
struct Link {
  double center = 0;
  double scale = 1;
  Interval joins;
  Interval held;  // Contains the joins.
  Vector coefs = Vector::Zero(1);
  Vector knots = {};  // On the scale of u.

  // For a spline, its degrees of freedom.
  Index degree() const { return coefs.size() - 1; }

  // One column for each coefficient: the terms, or their first or second derivatives in z.
  void basis(const VectorView& z, int derivative, Eigen::Ref<Matrix> out) const;
  Vector evaluate(const VectorView& z, int derivative = 0) const;
  // The same curve, as a function of a positive multiple of z.
  Link of_multiple(double factor) const;
};

// Where the joins lie for a given index.
enum class Tails {
  kPolynomial,  // Nowhere.
  kLinear,      // At the ends of the central 95%.
  kFenced,      // Likewise, and constant beyond the fences, which disarms an outlier in z.
  kQuick,       // At 2.2 standard deviations: needs no quantiles, so the search uses it.
};

// A link with zero coefficients, placed for this index.
Link place_polynomial(const Vector& z, Index degree, Tails tails);
// The knots are quantiles at even steps of the normal score, so a logarithm or a kink is followed
// as closely in the tails as in the middle. Ties can leave fewer degrees of freedom than are asked.
Link place_spline(const Vector& z, Index freedom, Tails tails);

}  // namespace singleindex
