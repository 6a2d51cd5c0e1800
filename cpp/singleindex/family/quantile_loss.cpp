// The pinball loss, smoothed by a logistic kernel so that it has a curvature.
#include <cmath>

#include "singleindex/base/quantile.hpp"
#include "singleindex/family/family.hpp"

namespace singleindex {
namespace {

// The kernel's deviation, as a multiple of Hall and Sheather's window for estimating the density.
// A wider kernel would bias the quantile, and a narrower one leave few rows to give the curvature.
constexpr double kWidth = 1.5;
// As a share of the residuals' mean size, for a response with ties at the quantile.
constexpr double kLeastBandwidth = 0.01;
// A row far from the quantile keeps this share of the curvature of a parabola above the loss.
constexpr double kLeastShare = 0.003;
// Of a fall in the smoothed loss, the share that the pinball loss itself must show.
constexpr double kLeastExactShare = 0.5;

// The loss is divided by the residuals' density at the quantile, so its mean curvature is 1.
class QuantileLoss final : public Family {
 public:
  explicit QuantileLoss(const FamilyData& data) : Family(data), level_(data.level) {
    require(0 < level_ && level_ < 1, "the quantile must lie between 0 and 1");
    if (rows() > 0) measure(Vector::Constant(rows(), start()));
  }

  Traits traits() const override {
    return {true, 0, true, "Quantile", "Pinball loss explained", "pinball loss, standardised", ""};
  }

  Vector loss(const Vector& eta) const override {
    const auto u = (response() - eta).array();
    return (level_ * u).max((level_ - 1) * u);
  }

  Vector deviance(const Vector& eta) const override {
    const auto size = (response() - eta).array().abs() * (1 / bandwidth_);
    return (2 / density_) * (loss(eta).array() + bandwidth_ * (1 + (-size).exp()).log());
  }

  // Where many rows tie at the quantile, the smoothed fit follows their share, and the quantile
  // does not. Elsewhere the two losses fall alike.
  bool is_gain(const Vector& before, const Vector& after) const override {
    const auto least_loss = [&](const Vector& eta) {
      return weights().dot(loss(eta.array() + quantile(response() - eta, level_)));
    };
    const double exact = 2 / density_ * (least_loss(before) - least_loss(after));
    return exact >= kLeastExactShare * weights().dot(deviance(before) - deviance(after));
  }

  Derivatives derivatives(const Vector& eta) const override {
    const Eigen::ArrayXd u = (response() - eta) / bandwidth_;
    const Eigen::ArrayXd below = 1 / (1 + u.min(700.0).exp());
    const Vector score = (level_ - below) / density_, ones = Vector::Ones(rows());
    if (expects()) return {score, ones, ones};
    const Eigen::ArrayXd curvature = below * (1 - below);
    const double unit = 1 / (bandwidth_ * density_);
    return {score, unit * curvature, unit * curvature.max(kLeastShare / (1 + u.abs()))};
  }

  double start() const override { return quantile(response(), level_); }
  SharedFamily scoring() const override { return expecting(*this); }

  SharedFamily rescaled(const Vector& eta) const override {
    auto next = std::make_shared<QuantileLoss>(*this);
    next->measure(eta);
    return is_settled(next->bandwidth_, bandwidth_) ? nullptr : next;
  }

 private:
  void measure(const Vector& eta) {
    const Vector residuals = response() - eta;
    const double tail = std::min(level_, 1 - level_), z = normal_quantile_above(tail);
    const double squared_density = std::exp(-z * z) / (2 * kPi);
    const double share = std::min(
        std::cbrt(square(1.96) * 1.5 * squared_density / (2 * z * z + 1) / effective_rows()), tail);
    const double window = quantile(residuals, level_ + share) - quantile(residuals, level_ - share);
    // A logistic kernel of scale h has the deviation of a uniform one of width 2 pi h.
    bandwidth_ = std::max({kWidth * window / (2 * kPi),
                           kLeastBandwidth * residuals.cwiseAbs().mean(), std::sqrt(kExactFit)});
    const Eigen::ArrayXd u = (residuals.array() - quantile(residuals, level_)) / bandwidth_;
    const Eigen::ArrayXd below = 1 / (1 + u.min(700.0).exp());
    density_ = (below * (1 - below)).mean() / bandwidth_;
    calibrate(eta);
  }

  double level_;
  double bandwidth_ = 1;
  double density_ = 1;
};

}  // namespace

SharedFamily quantile_loss(FamilyData data) { return std::make_shared<QuantileLoss>(data); }

}  // namespace singleindex
