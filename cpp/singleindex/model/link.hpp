#pragma once

#include "singleindex/base/quantile.hpp"
#include "singleindex/base/types.hpp"

namespace singleindex {

// g(z) = sum_k coefs[k] h_k((z - center) / scale) between the joins, continued along its tangent
// outside them, and constant outside `held`. A bare polynomial explodes on heavy-tailed columns.
// The link is linear in its coefficients, tails included.
struct Link {
  double center = 0;
  double scale = 1;
  Interval joins;
  Interval held;  // Contains the joins.
  Vector coefs = Vector::Zero(1);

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

// A link of this degree with zero coefficients, placed for this index.
Link place_link(const Vector& z, Index degree, Tails tails);

// Bounds the link beyond the fitted index. At each end it continues along its tangent for a few
// ranges if that slope agrees with the outer tenth of the data; otherwise it is held at once.
Link with_safe_ends(Link link, const Vector& z);

}  // namespace singleindex
