#pragma once

#include "singleindex/base/types.hpp"

namespace singleindex {

// A loss compares the response y with the predictor eta = w'gamma + g(z), row by row.
struct Loss {
  enum class Kind { kSquared, kHuber, kLogistic };

  Kind kind = Kind::kSquared;
  double threshold = kInfinity;  // Huber's.
  double dispersion = 1;  // Deviance per unit of chi-squared; squared loss estimates its own.

  static Loss huber(const Vector& residuals, double threshold);

  // Twice the loss, weighted and summed.
  double deviance(const Vector& y, const Vector& eta, const Vector& weights) const;

  // The loss near eta, as least squares: curvature * (residual - change in eta)².
  struct Quadratic {
    Vector curvature;
    Vector residual;
  };
  Quadratic quadratic(const Vector& y, const Vector& eta) const;

  // A weak prior on coefficients. It keeps a logistic fit finite when the classes separate.
  double ridge() const { return kind == Kind::kLogistic ? 0.01 : 0; }
};

}  // namespace singleindex
