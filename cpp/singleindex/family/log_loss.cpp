// The likelihood of labels 0 and 1, whose log-odds are the predictor.

#include <cmath>

#include "singleindex/family/family.hpp"

namespace singleindex {
namespace {

// Odds are believed up to this many times the number of rows.
constexpr double kOddsPerRow = 20;

Eigen::ArrayXd logistic(const Eigen::ArrayXd& eta) { return 1 / (1 + (-eta).min(700.0).exp()); }

class LogLoss final : public Family {
 public:
  using Family::Family;

  Traits traits() const override {
    return {false, 0, true, "Probability", "Deviance explained", "deviance", "Odds ratios"};
  }

  Vector deviance(const Vector& eta) const override {
    const auto e = eta.array();
    return 2 * (e.max(0.0) - response().array() * e + (1 + (-e.abs()).exp()).log());
  }

  Derivatives derivatives(const Vector& eta) const override {
    const Eigen::ArrayXd p = logistic(eta), variance = p * (1 - p);
    const Eigen::ArrayXd score = response().array() - p;
    return {score, variance, safe_curvature(variance, score)};
  }

  Vector mean(const Vector& eta, int derivative) const override {
    const Eigen::ArrayXd p = logistic(eta);
    if (derivative == 0) return p;
    const Eigen::ArrayXd q = logistic(-eta);
    return derivative == 1 ? Vector(p * q) : Vector(p * q * (q - p));
  }

  double start() const override {
    const double share = (weights().dot(response()) + 0.5) / (rows() + 1);
    return std::log(share / (1 - share));
  }

  double misfit(double total) const override { return total / dispersion(total); }
  double dispersion(double) const override { return rows() / effective_rows(); }
  Vector score_variance(const Vector& eta, Index) const override { return mean(eta, 1); }
  double prior_precision() const override { return prior_precision_; }
  SharedFamily without_prior() const override {
    auto plain = std::make_shared<LogLoss>(*this);
    plain->prior_precision_ = 0;
    return plain;
  }
  double predictor_bound() const override { return std::log(kOddsPerRow * rows()); }

 private:
  double prior_precision_ = kPriorPrecision;
};

}  // namespace

SharedFamily log_loss(FamilyData data) { return std::make_shared<LogLoss>(data); }

}  // namespace singleindex
