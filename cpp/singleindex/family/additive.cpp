// Losses of the residual y - eta: its square, and Huber's.

#include <cmath>

#include "singleindex/base/quantile.hpp"
#include "singleindex/family/family.hpp"

namespace singleindex {
namespace {

// Huber's threshold, as a multiple of a quantile of the residuals' sizes.
struct ThresholdRule {
  double multiple;
  double quantile;
  double growth_from;  // Past this many rows, the threshold grows as their square root.
};

// 1.345 standard deviations of normal noise: 95% efficiency.
constexpr ThresholdRule kEfficient{1.345 / 0.6745, 0.5, kInfinity};
// About five: it touches gross errors only, so the fit still estimates the mean of skewed noise.
// It grows so that the bias stays below the standard error (adaptive Huber regression).
constexpr ThresholdRule kGrossErrors{3, 0.9, 400};
// As a share of the mean size, for a response that is mostly fitted exactly.
constexpr double kLeastThreshold = 0.05;
class Huber final : public Family {
 public:
  Huber(const FamilyData& data, ThresholdRule rule)
      : Family(data), rule_(rule), noisy_rows_(noisy_rows()) {}

  Traits traits() const override { return {}; }

  Vector deviance(const Vector& eta) const override {
    const auto size = (response() - eta).array().abs();
    return size.min(threshold_) * (2 * size - size.min(threshold_));
  }

  // The working parabola lies above the loss, so its minimum is always an improvement.
  Derivatives derivatives(const Vector& eta) const override {
    const Eigen::ArrayXd residual = response() - eta;
    const Eigen::ArrayXd working = (threshold_ / residual.abs()).min(1.0);
    return {working * residual, working.floor(), working};
  }

  bool quadratic() const override { return threshold_ == kInfinity; }

  SharedFamily rescaled(const Vector& eta) const override {
    const Vector sizes = (response() - eta)(noisy_rows_).cwiseAbs();
    const double growth = std::sqrt(std::max(rows() / rule_.growth_from, 1.0));
    const double threshold = std::max({growth * rule_.multiple * quantile(sizes, rule_.quantile),
                                       kLeastThreshold * sizes.mean(), std::sqrt(kExactFit)});
    if (is_settled(threshold, threshold_)) return nullptr;
    auto next = std::make_shared<Huber>(*this);
    next->threshold_ = threshold;
    next->calibrate(eta);
    return next;
  }

  SharedFamily resistant() const override {
    return std::make_shared<Huber>(FamilyData{response(), weights()}, kGrossErrors);
  }

 private:
  // Rows that share the median, such as the zeros of a mostly-zero response, say nothing of the
  // noise. Counted, they would make every other row an outlier.
  Indices noisy_rows() const {
    if (rows() == 0) return {};
    const double median = quantile(response(), 0.5);
    const bool constant = (response().array() == median).all();
    Indices others;
    for (Index i = 0; i < rows(); ++i) {
      if (constant || response()[i] != median) others.push_back(i);
    }
    return others;
  }

  ThresholdRule rule_;
  Indices noisy_rows_;
  double threshold_ = kInfinity;  // Until there is a fit to measure the noise by.
};

class SquaredError final : public Family {
 public:
  using Family::Family;

  Traits traits() const override { return {}; }
  Vector deviance(const Vector& eta) const override { return (response() - eta).cwiseAbs2(); }
  Derivatives derivatives(const Vector& eta) const override {
    return {response() - eta, Vector::Ones(rows()), Vector::Ones(rows())};
  }
  bool quadratic() const override { return true; }
  SharedFamily resistant() const override {
    return std::make_shared<Huber>(FamilyData{response(), weights()}, kGrossErrors);
  }
};

}  // namespace

SharedFamily squared_error(Vector response, Vector weights) {
  return std::make_shared<SquaredError>(FamilyData{std::move(response), std::move(weights)});
}

SharedFamily huber_loss(FamilyData data) { return std::make_shared<Huber>(data, kEfficient); }

}  // namespace singleindex
