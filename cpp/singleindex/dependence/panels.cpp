// Rows that depend on each other in two ways at once.

#include <cmath>

#include "singleindex/dependence/dependence.hpp"

namespace singleindex {
namespace {

// A random intercept for each of two groupings, whitened one after the other. What is left of the
// dependence lies mostly within one grouping or the other, so a variable must pass under both.
class TwoWay final : public Dependence {
 public:
  TwoWay(SharedDependence first, SharedDependence second)
      : first_(std::move(first)), second_(std::move(second)) {}

  bool independent() const override { return false; }
  bool clustered() const override { return true; }
  Index units(Index rows) const override {
    return std::min(first_->units(rows), second_->units(rows));
  }
  std::vector<const Dependence*> poolings() const override { return {first_.get(), second_.get()}; }
  Matrix pool(Matrix columns) const override { return first_->pool(std::move(columns)); }

  Whitening estimate(const Vector& residual) const override {
    const Whitening a = first_->estimate(residual);
    Vector rest = residual;
    first_->whiten(a, rest);
    const Whitening b = second_->estimate(rest);
    const double base =
        std::min(a.variance.base * square(b.scale), b.variance.base * square(a.scale));
    const double scale = a.scale * b.scale;
    return {a.parameter, scale, a.misfit + b.misfit, {base, square(scale) - base}, b.parameter};
  }

  void whiten(const Whitening& by, Eigen::Ref<Matrix> columns) const override {
    first_->whiten({by.parameter, 1, 0, {}}, columns);
    second_->whiten({by.second_parameter, 1, 0, {}}, columns);
    columns *= by.scale;
  }

  void whiten_transposed(const Whitening& by, Eigen::Ref<Matrix> columns) const override {
    second_->whiten({by.second_parameter, 1, 0, {}}, columns);
    first_->whiten({by.parameter, 1, 0, {}}, columns);
    columns *= by.scale;
  }

  double roughness(const VectorView& column) const override {
    return std::min(first_->roughness(column), second_->roughness(column));
  }

 private:
  SharedDependence first_, second_;
};

// The periods' means are whitened as a series, and scaled by `second_parameter` to the noise within
// periods. The deviations from those means stay as they are.
class Periods final : public Dependence {
 public:
  explicit Periods(const Indices& labels)
      : labels_(labels),
        periods_(clustered_rows(labels)),
        sizes_(periods_->pool(Vector::Ones(length(labels)))) {}

  bool independent() const override { return false; }
  Index units(Index) const override { return sizes_.size(); }
  Matrix pool(Matrix columns) const override { return series_->pool(periods_->pool(columns)); }
  double roughness(const VectorView& column) const override { return periods_->roughness(column); }

  Whitening estimate(const Vector& residual) const override {
    const double rows = residual.size(), count = sizes_.size();
    Vector means = periods_->pool(residual).cwiseQuotient(sizes_);
    const Whitening series = series_->estimate(means);
    series_->whiten({series.parameter, 1, 0, {}}, means);
    const double between = sizes_.dot(means.cwiseAbs2()), inside = rows * roughness(residual);
    if (between <= kExactFit * rows) return {};
    const double within = std::max(inside / std::max(rows - count, 1.0), kLeastWithinVariance);
    const double kept = rows > count ? std::min(within * count / between, 1.0) : 1;
    const double gain = residual.squaredNorm() / (inside + kept * between);
    return {series.parameter,
            std::sqrt(gain),
            series.misfit + count * std::log(square(series.scale) / kept) - rows * std::log(gain),
            {gain * kept, gain * (1 - kept)},
            std::sqrt(kept)};
  }

  void whiten(const Whitening& by, Eigen::Ref<Matrix> columns) const override {
    if (!by.whitens()) return;
    const Matrix means = sizes_.cwiseInverse().asDiagonal() * periods_->pool(columns);
    Matrix whitened = means;
    series_->whiten({by.parameter, by.second_parameter, 0, {}}, whitened);
    replace(by, whitened - means, columns);
  }

  void whiten_transposed(const Whitening& by, Eigen::Ref<Matrix> columns) const override {
    if (!by.whitens()) return;
    const Matrix sums = periods_->pool(columns);
    Matrix whitened = sums;
    series_->whiten_transposed({by.parameter, by.second_parameter, 0, {}}, whitened);
    replace(by, sizes_.cwiseInverse().asDiagonal() * (whitened - sums), columns);
  }

 private:
  void replace(const Whitening& by, const Matrix& changes, Eigen::Ref<Matrix> columns) const {
    for (Index j = 0; j < columns.cols(); ++j) {
      for (Index i = 0; i < columns.rows(); ++i) {
        columns(i, j) = by.scale * (columns(i, j) + changes(labels_[i], j));
      }
    }
  }

  Indices labels_;
  SharedDependence periods_, series_ = autoregressive_rows();
  Vector sizes_;
};

}  // namespace

SharedDependence two_way_rows(Indices first, Indices second) {
  return std::make_shared<TwoWay>(clustered_rows(std::move(first)),
                                  clustered_rows(std::move(second)));
}

SharedDependence rows_in_periods(const Indices& periods) {
  return std::make_shared<Periods>(periods);
}

}  // namespace singleindex
