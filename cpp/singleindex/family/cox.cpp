// Cox's partial likelihood. The response says whether a row's time is that of an event.
#include <cmath>

#include "singleindex/family/family.hpp"
#include "singleindex/family/risk_sets.hpp"

namespace singleindex {
namespace {

// Hazard ratios are believed up to this many times the number of rows.
constexpr double kRatioPerRow = 20;
constexpr int kMatchingSteps = 8;

class Cox final : public Family {
 public:
  explicit Cox(const FamilyData& data)
      : Family(data),
        sets_(std::make_shared<RiskSets>(data.times, response(), weights(), data.strata)) {}

  Traits traits() const override {
    return {false,          0, false, "Log relative hazard", "Concordance", "partial deviance",
            "Hazard ratios"};
  }

  Vector deviance(const Vector& eta) const override { return sets_->deviance(eta); }

  // Given the baseline hazard, each row is a Poisson count.
  Derivatives derivatives(const Vector& eta) const override {
    const RiskSets::Sums at = sets_->sums(eta);
    Vector means = at.risks.cwiseProduct(at.cumulative);
    const Vector score = response() - means;
    if (expects()) means = chances(at.risks);
    return {score, means, safe_curvature(means, score)};
  }

  Matrix coupling(const Vector& eta, const MatrixView& columns) const override {
    if (expects()) return Family::coupling(eta, columns);
    return sets_->event_weights().cwiseSqrt().asDiagonal() *
           sets_->means(sets_->sums(eta), columns);
  }

  Matrix row_scores(const Vector& eta, const MatrixView& columns) const override {
    return sets_->score_residuals(sets_->sums(eta), columns);
  }

  double start() const override { return 0; }
  double misfit(double total) const override { return total / dispersion(total); }
  double dispersion(double) const override { return rows() / effective_rows(); }
  Vector score_variance(const Vector& eta, Index) const override {
    return derivatives(eta).curvature;
  }
  double prior_precision() const override { return prior_precision_; }
  double predictor_bound() const override { return 2 * std::log(kRatioPerRow * rows()); }
  SharedFamily scoring() const override { return expecting(*this); }

  SharedFamily without_prior() const override {
    auto plain = std::make_shared<Cox>(*this);
    plain->prior_precision_ = 0;
    return plain;
  }

  // Their distribution depends on the censoring, and so may depend on a useless column.
  SearchResponse for_search(const Vector& eta) const override {
    return {deviance_residuals(response(), response() - derivatives(eta).score), false};
  }

 private:
  // Each row's chance of an event, which is its expected curvature, were all followed equally long.
  // That length is matched to the number of events by Newton's method, which rises to it.
  Vector chances(const Vector& risks) const {
    const double events = std::min(weights().dot(response()), rows() - 0.5);
    double hazard = events / weights().dot(risks);
    Eigen::ArrayXd surviving;
    for (int step = 0; step < kMatchingSteps; ++step) {
      surviving = (-hazard * risks.array()).max(-700.0).exp();
      const double short_by = events - rows() + weights().dot(surviving.matrix());
      if (short_by <= 0.01 * events) break;
      hazard += short_by / weights().dot((surviving * risks.array()).matrix());
    }
    return 1 - surviving;
  }

  std::shared_ptr<const RiskSets> sets_;
  double prior_precision_ = kPriorPrecision;
};

}  // namespace

SharedFamily cox_loss(FamilyData data) { return std::make_shared<Cox>(data); }

}  // namespace singleindex
