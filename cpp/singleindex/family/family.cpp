#include "singleindex/family/family.hpp"

#include <cmath>
#include <map>

namespace singleindex {

Family::Family(Vector response, Vector weights)
    : response_(std::move(response)),
      weights_(std::move(weights)),
      root_weights_(weights_.cwiseSqrt()),
      effective_rows_(rows() > 0 ? square(weights_.sum()) / weights_.squaredNorm() : 0) {
  require(weights_.size() == rows(), "there must be one weight for each response");
}

Vector Family::mean(const Vector& eta, int derivative) const {
  return derivative == 0 ? eta : Vector::Constant(eta.size(), derivative == 1);
}

// The defaults are for a scale that is unknown, and profiled out.
double Family::misfit(double total) const {
  return effective_rows_ * std::log(std::max(total / rows(), kExactFit));
}

double Family::dispersion(double total) const {
  return std::max(total, kExactFit * rows()) / effective_rows_;
}

Vector Family::score_variance(const Vector& eta, Index parameters) const {
  const double squares = weights_.dot(derivatives(eta).score.cwiseAbs2());
  return Vector::Constant(rows(), squares / std::max<Index>(rows() - parameters, 1));
}

SharedFamily make_family(const std::string& name, Vector response, Vector weights) {
  static const std::map<std::string, SharedFamily (*)(Vector, Vector)> kFamilies{
      {"squared_error", squared_error}, {"huber", huber}, {"log_loss", log_loss}};
  const auto found = kFamilies.find(name);
  if (found == kFamilies.end()) throw std::invalid_argument("the loss '" + name + "' is unknown");
  return found->second(std::move(response), std::move(weights));
}

}  // namespace singleindex
