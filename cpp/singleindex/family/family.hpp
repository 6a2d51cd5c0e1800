#pragma once

#include <memory>
#include <string>

#include "singleindex/base/types.hpp"

namespace singleindex {

// What other code may know of a family, in place of asking which one it is.
struct Traits {
  // y = eta + noise, so y may be shifted and scaled, and its residuals have a distribution.
  bool additive = true;
  // For reports: the mean, the share of deviance explained, and the held-out loss.
  std::string mean_name = "Response";
  std::string explained_name = "R-squared";
  std::string loss_name = "squared error, standardised";
};

// Of half of each row's deviance, in its predictor, before weights.
struct Derivatives {
  Vector score;      // Minus the first.
  Vector curvature;  // The second.
  Vector working;    // A positive stand-in for the second, for reweighted least squares.
};

class Family;
using SharedFamily = std::shared_ptr<const Family>;

// A response, and the loss that compares it with the predictor eta = w'gamma + g(x'theta). Only
// the first three methods have to be written for a new loss.
class Family : public std::enable_shared_from_this<Family> {
 public:
  // The weights are positive, with mean 1.
  Family(Vector response, Vector weights);
  virtual ~Family() = default;

  virtual Traits traits() const = 0;
  // Twice the loss of each row, before weights.
  virtual Vector deviance(const Vector& eta) const = 0;
  virtual Derivatives derivatives(const Vector& eta) const = 0;

  // The mean at these predictors, or its first or second derivative.
  virtual Vector mean(const Vector& eta, int derivative) const;
  // A constant predictor that is safe to start from.
  virtual double start() const { return weights_.dot(response_) / rows(); }
  // -2 log-likelihood up to a constant, from the weighted sum of the deviances.
  virtual double misfit(double total) const;
  // The part of that sum which one unit of chi-squared is worth.
  virtual double dispersion(double total) const;
  // Each row's variance of the score if the model is right, after fitting so many parameters.
  virtual Vector score_variance(const Vector& eta, Index parameters) const;
  // Whether the deviance is (y - eta)², so that one step of least squares minimises it.
  virtual bool quadratic() const { return false; }
  // The precision of a normal prior on the coefficients of the link and the controls.
  virtual double prior_precision() const { return 0; }
  // The family without that prior, or null if it has none.
  virtual SharedFamily without_prior() const { return nullptr; }
  // The largest size of predictor that these rows can attest.
  virtual double predictor_bound() const { return kInfinity; }
  // The family with its scale estimated at this fit, or null if that would change nothing.
  virtual SharedFamily rescaled(const Vector& /*eta*/) const { return nullptr; }
  // The family that selection uses: one that a few gross errors in y do not overwhelm.
  virtual SharedFamily resistant() const { return shared_from_this(); }

  Index rows() const { return response_.size(); }
  const Vector& response() const { return response_; }
  const Vector& weights() const { return weights_; }
  const Vector& root_weights() const { return root_weights_; }
  // Kish's: the number of equal weights that would give a mean of the same variance.
  double effective_rows() const { return effective_rows_; }

 private:
  Vector response_;
  Vector weights_;
  Vector root_weights_;
  double effective_rows_;
};

SharedFamily squared_error(Vector response, Vector weights);
SharedFamily huber(Vector response, Vector weights);
SharedFamily log_loss(Vector response, Vector weights);

// By the name of one of the functions above.
SharedFamily make_family(const std::string& name, Vector response, Vector weights);

// The family for the part of the predictor that is not `offset`. Its scale stays as it is.
SharedFamily with_offset(SharedFamily family, Vector offset);

}  // namespace singleindex
