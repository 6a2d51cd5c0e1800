// Quasi-likelihoods for a mean of exp(eta + offset), with a variance in proportion to the mean
// (Poisson) or to its square (gamma). The response has mean 1.
#include <cmath>

#include "singleindex/family/family.hpp"

namespace singleindex {
namespace {

// Rates are believed down to one count in this many times the rows.
constexpr double kRarest = 20;
constexpr double kLargestLog = 300;

class LogLink : public Family {
 public:
  explicit LogLink(FamilyData data) : Family(data), offset_(std::move(data.offset)) {
    require(offset_.size() == 0 || offset_.size() == rows(),
            "there must be one offset for each row");
  }

  Vector mean(const Vector& eta, int) const override { return logs(eta).exp(); }

  double start() const override {
    return std::log(std::max(weights().dot(response()), kExactFit) /
                    weights().dot(mean(Vector::Zero(rows()), 0)));
  }

  Vector score_variance(const Vector& eta, Index parameters) const override {
    const Derivatives at = derivatives(eta);
    const double pearson = weights().dot(at.score.cwiseAbs2().cwiseQuotient(at.working));
    return at.curvature * (pearson / std::max<Index>(rows() - parameters, 1));
  }

 protected:
  Eigen::ArrayXd logs(const Vector& eta) const {
    return (offset_.size() > 0 ? Vector(eta + offset_) : eta)
        .array()
        .min(kLargestLog)
        .max(-kLargestLog);
  }

  // With the dispersion estimated at this fit.
  template <class Self>
  static SharedFamily recalibrated(const Self& self, const Vector& eta) {
    auto next = std::make_shared<Self>(self);
    next->calibrate(eta);
    return is_settled(next->precision(), self.precision()) ? nullptr : next;
  }

 private:
  Vector offset_;
};

class Poisson final : public LogLink {
 public:
  explicit Poisson(FamilyData data)
      : LogLink(std::move(data)),
        log_y_((response().array() > 0).select(response().array().log(), 0)) {}

  Traits traits() const override {
    return {false, 1, true, "Mean", "Deviance explained", "deviance", "Rate ratios"};
  }

  Vector deviance(const Vector& eta) const override {
    const Eigen::ArrayXd log_mean = logs(eta);
    return 2 * (response().array() * (log_y_ - log_mean - 1) + log_mean.exp()).max(0.0);
  }

  Derivatives derivatives(const Vector& eta) const override {
    const Vector means = mean(eta, 0), score = response() - means;
    return {score, means, safe_curvature(means, score)};
  }

  double prior_precision() const override { return prior_precision_; }

  SharedFamily without_prior() const override {
    auto plain = std::make_shared<Poisson>(*this);
    plain->prior_precision_ = 0;
    return plain;
  }

  double predictor_bound() const override {
    return std::log(kRarest * rows()) - std::min(log_y_.minCoeff(), 0.0);
  }

  SharedFamily rescaled(const Vector& eta) const override { return recalibrated(*this, eta); }

  // A count's shape changes with its mean, so counts with different means cannot be ranked.
  SearchResponse for_search(const Vector& eta) const override {
    const Vector means = mean(eta, 0);
    // Raw counts would let a few large ones lead the beams.
    if (means.maxCoeff() <= (1 + 1e-9) * means.minCoeff())
      return {deviance_residuals(response(), means), true};
    // The residuals' centre and size still follow the mean, as any column that does would show.
    Eigen::ArrayXd level = logs(eta) - logs(eta).mean();
    level /= level.matrix().norm();
    Eigen::ArrayXd residuals = deviance_residuals(response(), means);
    residuals -= residuals.mean() + (residuals * level).sum() * level;
    const Eigen::ArrayXd sizes = residuals.abs() / std::max(residuals.abs().mean(), kExactFit);
    return {residuals / (1 + (sizes * level).sum() * level).max(kLeastSize), false};
  }

 private:
  static constexpr double kLeastSize = 0.5;

  Eigen::ArrayXd log_y_;
  double prior_precision_ = kPriorPrecision;
};

class Gamma final : public LogLink {
 public:
  explicit Gamma(FamilyData data) : LogLink(std::move(data)), log_y_(response().array().log()) {}

  Traits traits() const override {
    return {false, 2, true, "Mean", "Deviance explained", "deviance", "Mean ratios"};
  }

  Vector deviance(const Vector& eta) const override {
    const Eigen::ArrayXd miss = log_y_ - logs(eta);
    return 2 * (miss.exp() - 1 - miss).max(0.0);
  }

  Derivatives derivatives(const Vector& eta) const override {
    const Eigen::ArrayXd ratios = (log_y_ - logs(eta)).exp();
    const Vector ones = Vector::Ones(rows());
    if (expects()) return {ratios - 1, ones, ones};
    return {ratios - 1, ratios, ratios.max(kLeastRatio)};
  }

  Vector score_variance(const Vector& eta, Index parameters) const override {
    return Family::score_variance(eta, parameters);
  }

  SharedFamily scoring() const override { return expecting(*this); }
  SharedFamily rescaled(const Vector& eta) const override { return recalibrated(*this, eta); }
  SearchResponse for_search(const Vector& eta) const override { return {log_y_ - logs(eta), true}; }

 private:
  static constexpr double kLeastRatio = 0.1;

  Eigen::ArrayXd log_y_;
};

}  // namespace

Vector deviance_residuals(const Vector& counts, const Vector& means) {
  const auto y = counts.array(), m = means.array();
  const Eigen::ArrayXd half = (y > 0).select(y * (y / m).log(), 0) - y + m;
  return (y - m).sign() * (2 * half.max(0.0)).sqrt();
}

SharedFamily poisson_loss(FamilyData data) { return std::make_shared<Poisson>(std::move(data)); }
SharedFamily gamma_loss(FamilyData data) { return std::make_shared<Gamma>(std::move(data)); }

}  // namespace singleindex
