#include "singleindex/family/family.hpp"

#include <cmath>
#include <map>

namespace singleindex {

Family::Family(const FamilyData& data)
    : response_(data.response),
      weights_(data.weights),
      root_weights_(weights_.cwiseSqrt()),
      effective_rows_(rows() > 0 ? square(weights_.sum()) / weights_.squaredNorm() : 0) {
  require(weights_.size() == rows(), "there must be one weight for each response");
}

Vector Family::mean(const Vector& eta, int derivative) const {
  return derivative == 0 ? eta : Vector::Constant(eta.size(), derivative == 1);
}

// The defaults are for a scale that is unknown, and profiled out.
double Family::misfit(double total) const {
  return precision_ * effective_rows_ * std::log(std::max(total / rows(), kExactFit));
}

double Family::dispersion(double total) const {
  return std::max(total, kExactFit * rows()) / (precision_ * effective_rows_);
}

Vector Family::score_variance(const Vector& eta, Index parameters) const {
  const double squares = weights_.dot(derivatives(eta).score.cwiseAbs2());
  return Vector::Constant(rows(), squares / std::max<Index>(rows() - parameters, 1));
}

Matrix Family::row_scores(const Vector& eta, const MatrixView& columns) const {
  return derivatives(eta).score.asDiagonal() * columns;
}

SearchResponse Family::for_search(const Vector& eta) const {
  // Ranking y itself would break the sum w'gamma + g(z), so the controls' part comes off first.
  return {traits().additive ? Vector(response_ - eta) : response_, true};
}

void Family::calibrate(const Vector& eta) {
  const Derivatives at = derivatives(eta);
  const double unit = at.score.squaredNorm() / std::max(at.curvature.sum(), 1.0);
  precision_ = unit > kExactFit ? std::max(deviance(eta).mean(), kExactFit) / unit : 1;
}

bool Family::is_settled(double next, double current) {
  return std::abs(next - current) <= 0.1 * next;
}

Vector Family::safe_curvature(const Vector& curvature, const Vector& score) {
  constexpr double kLeast = 1e-6;
  return curvature.array().max(kLeast * (score.array().abs() + kLeast));
}

SharedFamily make_family(const std::string& name, FamilyData data) {
  static const std::map<std::string, SharedFamily (*)(FamilyData)> kFamilies{
      {"squared_error", [](FamilyData own) { return squared_error(own.response, own.weights); }},
      {"huber", huber_loss},
      {"log_loss", log_loss},
      {"poisson", poisson_loss},
      {"gamma", gamma_loss},
      {"quantile", quantile_loss},
      {"cox", cox_loss}};
  const auto found = kFamilies.find(name);
  if (found == kFamilies.end()) throw std::invalid_argument("the loss '" + name + "' is unknown");
  return found->second(std::move(data));
}

}  // namespace singleindex
