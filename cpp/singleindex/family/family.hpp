#pragma once

#include <memory>
#include <string>

#include "singleindex/base/types.hpp"

namespace singleindex {

// What other code may know of a family, in place of asking which one it is.
struct Traits {
  // y = eta + noise, so y may be shifted and scaled, and its residuals have a distribution.
  bool additive = true;
  // If positive, the mean is exp(eta), y may be scaled, and its variance is a multiple of this
  // power of the mean.
  int variance_power = 0;
  // Whether each row's loss depends on its own predictor alone. If not, only differences matter.
  bool separable = true;
  // For reports: the mean, the measure of fit, the held-out loss, and exp(effects on eta).
  std::string mean_name = "Response";
  std::string explained_name = "R-squared";
  std::string loss_name = "squared error, standardised";
  std::string ratio_name = "";
};

// Of half of each row's deviance, in its predictor, before weights.
struct Derivatives {
  Vector score;      // Minus the first.
  Vector curvature;  // The second.
  Vector working;    // A positive stand-in for the second, for reweighted least squares.
};

// What a family is made from. Each uses the parts that it knows.
struct FamilyData {
  Vector response;
  Vector weights;      // Positive, with mean 1.
  Vector offset = {};  // The log of the exposure, or empty.
  Vector times = {};   // Of survival.
  double level = 0.5;  // Of a quantile.
  Vector strata = {};  // Labels of the rows that share a baseline, or empty.
};

// What proposals are fitted to, by least squares.
struct SearchResponse {
  Vector values;
  // Whether their whole distribution is the same in every row if no column matters. Only then are
  // they ranked, and only then is a test on them evidence.
  bool exchangeable;
};

// Of a normal prior with standard deviation 10. It keeps a fit finite where the likelihood has no
// maximum, as when classes separate, every count is zero or no row has an event.
inline constexpr double kPriorPrecision = 0.01;

class Family;
using SharedFamily = std::shared_ptr<const Family>;

// A response, and the loss that compares it with the predictor eta = w'gamma + g(x'theta). Only
// the first three methods have to be written for a new loss.
class Family : public std::enable_shared_from_this<Family> {
 public:
  explicit Family(const FamilyData& data);
  virtual ~Family() = default;

  virtual Traits traits() const = 0;
  // Twice the loss of each row, before weights.
  virtual Vector deviance(const Vector& eta) const = 0;
  virtual Derivatives derivatives(const Vector& eta) const = 0;

  // What predictions are judged by: the deviance, before any smoothing.
  virtual Vector loss(const Vector& eta) const { return deviance(eta); }
  // Whether a fall in the deviance is more than the smoothing's doing.
  virtual bool is_gain(const Vector& /*before*/, const Vector& /*after*/) const { return true; }
  // Where the loss is not separable: C, for which the Hessian in these columns' coefficients is
  // that of the rows' curvatures less C'C; and each row's part in their score, before its weight.
  virtual Matrix coupling(const Vector&, const MatrixView& columns) const {
    return Matrix(0, columns.cols());
  }
  virtual Matrix row_scores(const Vector& eta, const MatrixView& columns) const;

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
  // The family that tests use. Its working curvature is the expected one (Fisher scoring), under
  // which the working residuals have one variance.
  virtual SharedFamily scoring() const { return shared_from_this(); }
  // From the predictor of the controls alone.
  virtual SearchResponse for_search(const Vector& eta) const;

  Index rows() const { return response_.size(); }
  const Vector& response() const { return response_; }
  const Vector& weights() const { return weights_; }
  const Vector& root_weights() const { return root_weights_; }
  // Kish's: the number of equal weights that would give a mean of the same variance.
  double effective_rows() const { return effective_rows_; }

 protected:
  // Scales the misfit so that its differences are chi-squared: by E psi² / E psi', as for any
  // M-estimator.
  void calibrate(const Vector& eta);
  double precision() const { return precision_; }
  // Whether a scale would move so little that refitting may end.
  static bool is_settled(double next, double current);

  bool expects() const { return expects_; }
  template <class Self>
  static SharedFamily expecting(const Self& self) {
    auto copy = std::make_shared<Self>(self);
    static_cast<Family&>(*copy).expects_ = true;
    return copy;
  }

  // Bounds the working residual of a row that the fit gets wrong with near certainty.
  static Vector safe_curvature(const Vector& curvature, const Vector& score);

 private:
  Vector response_;
  Vector weights_;
  Vector root_weights_;
  double effective_rows_;
  double precision_ = 1;
  bool expects_ = false;
};

SharedFamily squared_error(Vector response, Vector weights);
SharedFamily huber_loss(FamilyData data);
SharedFamily log_loss(FamilyData data);
SharedFamily poisson_loss(FamilyData data);
SharedFamily gamma_loss(FamilyData data);
SharedFamily quantile_loss(FamilyData data);
SharedFamily cox_loss(FamilyData data);

// By the name that users give the loss.
SharedFamily make_family(const std::string& name, FamilyData data);

// Of counts with these means.
Vector deviance_residuals(const Vector& counts, const Vector& means);

// The family for the part of the predictor that is not `offset`. Its scale stays as it is.
SharedFamily with_offset(SharedFamily family, Vector offset);

}  // namespace singleindex
