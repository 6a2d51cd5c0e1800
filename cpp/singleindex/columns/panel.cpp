#include "singleindex/columns/panel.hpp"

namespace singleindex {

Eigen::ArrayXd Measures::per_bend_variance() const {
  // Below this, a rounded square would give only rounding error.
  constexpr double kResolved = 1e-3;
  Eigen::ArrayXd inverses(length(scalings));
  for (Index j = 0; j < inverses.size(); ++j) {
    const double variance = scalings[j].kurtosis - 1 - square(scalings[j].skewness);
    inverses[j] = variance > kResolved ? 1 / variance : 0;
  }
  return inverses;
}

Matrix Panel::bend_products(const Vectors& v, const MatrixView& linear) const {
  Matrix out = square_products(v);
  for (Index j = 0; j < cols(); ++j) out.row(j) -= known.scalings[j].skewness * linear.row(j);
  return out;
}

void OutlierList::add(Index column, Index row, double value, const Scaling& scaling) {
  if (!(value < scaling.limits.lower || value > scaling.limits.upper)) return;
  cells_.push_back({column, row, scaling.of(value, Outliers::kAsMeasured), scaling.of(value)});
}

void OutlierList::add_products(const Vectors& v, int power, Matrix& out) const {
  for (const auto& [column, row, measured, winsorized] : cells_) {
    const double change = (measured - winsorized) * (power == 1 ? 1 : measured + winsorized);
    out.row(column) += change * v.values.row(row);
  }
}

}  // namespace singleindex
