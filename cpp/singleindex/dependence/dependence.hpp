#pragma once

#include <memory>

#include "singleindex/base/types.hpp"

namespace singleindex {

// The variance of a standardised column once it is whitened: base + slope * its roughness.
struct WhitenedVariance {
  double base = 1;
  double slope = 0;
  double resolution = 0;  // The share by which that may be off.
};

// A working covariance of the rows, fitted to some residuals, and the map W that undoes it. W is
// scaled so that the whitened residuals have the variance that the plain ones had.
struct Whitening {
  double parameter = 0;
  double scale = 1;
  // What the covariance adds to -2 log-likelihood, beside independent rows of one variance.
  double misfit = 0;
  WhitenedVariance variance;
  double second_parameter = 0;

  bool whitens() const { return parameter != 0 || second_parameter != 0; }
};

// How rows depend on each other. This class itself stands for independent rows.
//
// Whitening removes the dependence that a working model describes. Pooling sums over units, such
// as clusters, that are taken as independent of each other whether or not that model is right.
class Dependence {
 public:
  virtual ~Dependence() = default;

  virtual bool independent() const { return true; }
  // Whether the covariance is given, up to its scale, so that no fit changes it.
  virtual bool known() const { return false; }
  // Whether the units are independent without any whitening, as clusters are and stretches are not.
  virtual bool clustered() const { return false; }
  // How many independent values the rows could give for a column.
  virtual Index units(Index rows) const { return rows; }

  virtual Whitening estimate(const Vector& /*residual*/) const { return {}; }
  // Multiplies each column by W, or by its transpose.
  virtual void whiten(const Whitening&, Eigen::Ref<Matrix> /*columns*/) const {}
  virtual void whiten_transposed(const Whitening& by, Eigen::Ref<Matrix> columns) const {
    whiten(by, columns);
  }
  // One row for each unit.
  virtual Matrix pool(Matrix columns) const { return columns; }
  // Each way of pooling under which a test must pass.
  virtual std::vector<const Dependence*> poolings() const { return {this}; }
  // The mean square of the contrasts that whitening keeps, in a standardised column.
  virtual double roughness(const VectorView& /*column*/) const { return 0; }
};

using SharedDependence = std::shared_ptr<const Dependence>;

SharedDependence independent_rows();
// A random intercept for each cluster. The labels count from zero, and each is used.
SharedDependence clustered_rows(Indices labels);
// A first-order autoregression down the rows, pooled over short stretches.
SharedDependence autoregressive_rows();
// The same, with innovations whose mean varies from stretch to stretch.
SharedDependence serial_rows();
// Clusters of two kinds, such as firms and years.
SharedDependence two_way_rows(Indices first, Indices second);
// Rows that share shocks within a period, and periods that form a series.
SharedDependence rows_in_periods(const Indices& periods);
// A known covariance, such as of relatives. `whitener` is its symmetric inverse root, and must
// outlive the result. The roughness of x is 1 - |axes'x|² / n.
SharedDependence related_rows(const double* whitener, Matrix axes, WhitenedVariance variance);

// Copied rows have no variance within clusters. The floor is on a standardised response, and not a
// share of the residuals', so that a cluster of copies adds to the likelihood as one row does.
inline constexpr double kLeastWithinVariance = 1e-6;

}  // namespace singleindex
