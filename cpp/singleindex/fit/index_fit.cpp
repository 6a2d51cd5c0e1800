#include "singleindex/fit/index_fit.hpp"

#include <cmath>

#include "singleindex/base/cross.hpp"

namespace singleindex {
namespace {

constexpr int kMaxTrials = 4;
// A fit that could still gain this little, in units of chi-squared, is as good as converged.
constexpr double kNegligibleGain = 1e-2;

}  // namespace

IndexFit fit_at(const Problem& problem, const MatrixView& x, const Vector& theta, Shape shape,
                const Vector& eta, const DegreeChoice* choice) {
  require(x.rows() == problem.rows() && x.cols() == theta.size(), "theta must match the columns");
  if (theta.size() == 0) return {fit_constant(problem), theta};
  const Vector unit = theta.normalized();
  return {fit_link(problem, x * unit, std::move(shape), eta, choice), unit};
}

Linearization::Linearization(const Problem& problem, const MatrixView& x, const IndexFit& fit) {
  const Loss::Quadratic near = problem.loss.quadratic(problem.response, fit.eta);
  root = near.curvature.cwiseProduct(problem.weights).cwiseSqrt();
  residual = root.cwiseProduct(near.residual);
  slope = x.cols() == 0 ? root : root.cwiseProduct(fit.link.evaluate(fit.z, 1));

  const Index linear = problem.controls.cols() + fit.link.coefs.size();
  const Index turns = std::max<Index>(x.cols() - 1, 0);
  jacobian.resize(problem.rows(), linear + turns);
  link_design(problem, fit, jacobian.leftCols(linear));
  jacobian.leftCols(linear).array().colwise() *= root.array();
  directions.setZero(x.cols(), turns);
  if (turns > 0) {
    // The link absorbs the scale of z, so theta only turns: each column enters without its part
    // along z, and the strongest is left out. Limiting z keeps far rows from ruling that split.
    const Interval& joins = fit.link.joins;
    Vector along = fit.z.cwiseMax(joins.lower).cwiseMin(joins.upper);
    along.array() -= along.mean();
    const double whole = along.dot(fit.z);
    const Vector shares = cross(x, along) * (whole > 0 ? 1 / whole : 0);
    Index pivot;
    fit.theta.cwiseAbs().maxCoeff(&pivot);
    for (Index turn = 0; turn < turns; ++turn) {
      const Index j = turn + (turn >= pivot);
      directions.col(turn) = -shares[j] * fit.theta;
      directions(j, turn) += 1;
      jacobian.col(linear + turn) = slope.cwiseProduct(x.col(j) - shares[j] * fit.z);
    }
  }

  Matrix products = gram(jacobian);
  Vector gradient = cross(jacobian, residual);
  const double ridge = problem.loss.ridge();
  products.diagonal().head(linear).array() += ridge;
  gradient.head(fit.control_coefs.size()) -= ridge * fit.control_coefs;
  gradient.segment(fit.control_coefs.size(), fit.link.coefs.size()) -= ridge * fit.link.coefs;
  factor = Cholesky(products);
  whitened = factor.whiten(gradient);
}

Vector Linearization::index_step(const Vector& coordinates) const {
  return directions * factor.unwhiten(coordinates).tail(directions.cols());
}

Vector Linearization::wald(const Vector& theta) const {
  Matrix effects = Matrix::Zero(jacobian.cols(), theta.size());
  effects.bottomRows(directions.cols()) = directions.transpose();
  const Vector variances = factor.whiten(effects).colwise().squaredNorm();
  return theta.cwiseAbs2().cwiseQuotient(variances.cwiseMax(1e-300));
}

IndexFit descend(const Problem& problem, const MatrixView& x, IndexFit fit, int max_steps) {
  for (int step = 0; step < max_steps && x.cols() > 1; ++step) {
    const Linearization near(problem, x, fit);
    const double unit = problem.dispersion(fit.deviance);
    const double expected = near.whitened.squaredNorm();
    if (expected <= problem.tolerance * unit) break;

    Vector change = near.index_step(near.whitened);
    // The linearisation means nothing once the index has turned by more than 45 degrees.
    change /= std::max(1.0, (x * change).norm() / fit.z.norm());
    double gain = 0;
    for (int trial = 0; trial < kMaxTrials && gain <= 0; ++trial, change /= 3) {
      IndexFit moved = fit_at(problem, x, fit.theta + change, fit.shape, fit.eta);
      gain = moved.deviance < fit.deviance ? fit.deviance - moved.deviance : 0;
      if (gain > 0) fit = std::move(moved);
      // The joins follow the index, which the step does not foresee; what is left is that.
      if (expected < kNegligibleGain * unit && trial > 0) break;
    }
    if (gain <= problem.tolerance * unit) break;
    fit.converged = step + 1 < max_steps || gain < kNegligibleGain * unit;
  }
  return fit;
}

}  // namespace singleindex
