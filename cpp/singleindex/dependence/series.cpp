#include <algorithm>
#include <cmath>

#include "singleindex/dependence/dependence.hpp"

namespace singleindex {
namespace {

// Long enough for the overlapping sums that a first-order autoregression does not whiten.
constexpr double kStretch = 1.5;

// A stretch's length grows as n^(1/3), the rate that balances the bias and variance of batch means.
Index stretches(Index n) {
  return std::max<Index>(n / static_cast<Index>(kStretch * std::cbrt(n)), 2);
}

// The parameter is the autoregressive coefficient, and W is the Prais-Winsten transform. A spurious
// regression is thus run in differences, and a cointegrating one is left in levels.
//
// A share rho of the innovations' mean comes off too. Near a unit root that mean is a drift, which
// no intercept absorbs, and two walks that both drift would look related.
class Autoregression : public Dependence {
 public:
  bool independent() const override { return false; }

  Whitening estimate(const Vector& residual) const override {
    const Index n = residual.size();
    const double plain = residual.squaredNorm() / n;
    if (plain <= kExactFit) return {};
    const Vector centred = residual.array() - residual.mean();
    const auto lagged = centred.head(n - 1);
    const double raw = lagged.dot(centred.tail(n - 1)) / (lagged.squaredNorm() + kExactFit);
    // Least squares falls short by (1 + 3 rho) / n (Kendall). The bound keeps the intercept.
    const double bound = 1 - 1.0 / n, rho = std::clamp(raw + (1 + 3 * raw) / n, -bound, bound);
    Vector innovations = residual;
    Autoregression::whiten({rho, 1, 0, {}}, innovations);
    const double gain = plain * n / innovations.squaredNorm();
    return {rho,
            std::sqrt(gain),
            -n * std::log(gain) - std::log1p(-rho * rho) - 2 * std::log1p(-std::max(rho, 0.0)),
            {gain * square(1 - rho), gain * rho}};
  }

  void whiten(const Whitening& by, Eigen::Ref<Matrix> columns) const override {
    const Index steps = columns.rows() - 1;
    Eigen::ArrayXd innovations(steps);
    for (auto x : columns.colwise()) {
      innovations = x.tail(steps) - by.parameter * x.head(steps);
      x[0] *= by.scale * std::sqrt(1 - square(by.parameter));
      x.tail(steps) = by.scale * (innovations - std::max(by.parameter, 0.0) * innovations.mean());
    }
  }

  void whiten_transposed(const Whitening& by, Eigen::Ref<Matrix> columns) const override {
    const Index steps = columns.rows() - 1;
    Vector later(steps);
    for (auto x : columns.colwise()) {
      later =
          by.scale * (x.tail(steps).array() - std::max(by.parameter, 0.0) * x.tail(steps).mean());
      x[0] *= by.scale * std::sqrt(1 - square(by.parameter));
      x.tail(steps) = later;
      x.head(steps) -= by.parameter * later;
    }
  }

  Matrix pool(Matrix columns) const override {
    const Index n = columns.rows(), count = stretches(n);
    Matrix pooled(count, columns.cols());
    for (Index k = 0; k < count; ++k) {
      const Index first = k * n / count;
      pooled.row(k) = columns.middleRows(first, (k + 1) * n / count - first).colwise().sum();
    }
    return pooled;
  }

  double roughness(const VectorView& x) const override {
    return (x.tail(x.size() - 1) - x.head(x.size() - 1)).squaredNorm() / x.size();
  }
};

// The innovations also have a random intercept for each stretch, which whitens what one lag leaves:
// a drift that changes, or a walk under noise. The second parameter is the share of each stretch's
// mean that comes off.
class Series final : public Autoregression {
 public:
  Whitening estimate(const Vector& residual) const override {
    Whitening by = Autoregression::estimate(residual);
    Vector innovations = residual;
    Autoregression::whiten(by, innovations);
    const double n = residual.size(), count = stretches(residual.size());
    const double between = pool(innovations).squaredNorm() * count / n;
    const double total = innovations.squaredNorm(), within = (total - between) / (n - count);
    if (!(within > kExactFit && between > count * within)) return by;
    const double inflation = between / (count * within), gain = total / (n * within);
    by.second_parameter = 1 - 1 / std::sqrt(inflation);
    by.scale *= std::sqrt(gain);
    by.misfit += count * std::log(inflation) - n * std::log(gain);
    by.variance = {by.variance.base * gain / inflation, by.variance.slope * gain};
    return by;
  }

  void whiten(const Whitening& by, Eigen::Ref<Matrix> columns) const override {
    Autoregression::whiten(by, columns);
    shrink_means(by.second_parameter, columns);
  }

  void whiten_transposed(const Whitening& by, Eigen::Ref<Matrix> columns) const override {
    shrink_means(by.second_parameter, columns);
    Autoregression::whiten_transposed(by, columns);
  }

 private:
  static void shrink_means(double share, Eigen::Ref<Matrix> columns) {
    const Index n = columns.rows(), count = share > 0 ? stretches(n) : 0;
    for (Index k = 0; k < count; ++k) {
      const Index first = k * n / count;
      auto stretch = columns.middleRows(first, (k + 1) * n / count - first);
      for (auto x : stretch.colwise()) {
        x.array() -= share * x.mean();
      }
    }
  }
};

}  // namespace

SharedDependence autoregressive_rows() { return std::make_shared<Autoregression>(); }
SharedDependence serial_rows() { return std::make_shared<Series>(); }

}  // namespace singleindex
