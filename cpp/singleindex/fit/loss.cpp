#include "singleindex/fit/loss.hpp"

#include <algorithm>

namespace singleindex {

Loss Loss::huber(const Vector& residuals, double threshold) {
  // The likelihood-ratio statistic of an M-estimator is scaled by E psi² / E psi'.
  const auto sizes = residuals.array().abs();
  const double inside = std::max<double>((sizes <= threshold).count(), 1);
  return {Kind::kHuber, threshold, std::max(sizes.min(threshold).square().sum() / inside, 1e-20)};
}

double Loss::deviance(const Vector& y, const Vector& eta, const Vector& weights) const {
  const auto w = weights.array();
  if (kind == Kind::kLogistic) {
    const auto e = eta.array();
    return 2 * (w * (e.max(0.0) - y.array() * e + (1 + (-e.abs()).exp()).log())).sum();
  }
  const auto size = (y - eta).array().abs();
  if (kind == Kind::kSquared) return (w * size.square()).sum();
  return (w * size.min(threshold) * (2 * size - size.min(threshold))).sum();
}

Loss::Quadratic Loss::quadratic(const Vector& y, const Vector& eta) const {
  if (kind == Kind::kSquared) return {Vector::Ones(y.size()), y - eta};
  if (kind == Kind::kHuber) {
    // This parabola lies above the loss, so its minimum is always an improvement.
    return {threshold / (y - eta).array().abs().max(threshold), y - eta};
  }
  const Eigen::ArrayXd p = 1 / (1 + (-eta.array().max(-40.0).min(40.0)).exp());
  const Vector curvature = (p * (1 - p)).max(1e-6);
  return {curvature, (y.array() - p) / curvature.array()};
}

}  // namespace singleindex
