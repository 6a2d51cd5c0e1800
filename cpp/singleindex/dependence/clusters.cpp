#include <algorithm>
#include <cmath>
#include <map>

#include "singleindex/dependence/dependence.hpp"

namespace singleindex {
namespace {

// The parameter is the variance of the clusters' intercepts over the variance within them.
class Clusters final : public Dependence {
 public:
  explicit Clusters(Indices labels) : labels_(std::move(labels)) {
    const auto [lowest, highest] = std::minmax_element(labels_.begin(), labels_.end());
    require(!labels_.empty() && *lowest == 0, "cluster labels must count from zero");
    sizes_.setZero(*highest + 1);
    for (const Index label : labels_) ++sizes_[label];
    require(sizes_.minCoeff() > 0, "every cluster needs a row");
    for (const double size : sizes_) ++counts_by_size_[size];
  }

  bool independent() const override { return sizes_.size() == length(labels_); }
  bool clustered() const override { return true; }
  Index units(Index) const override { return sizes_.size(); }

  Whitening estimate(const Vector& residual) const override {
    const double rows = residual.size(), plain = residual.squaredNorm() / rows;
    if (independent()) return {};
    const Eigen::ArrayXd means = sums(residual) / sizes_;
    const double inside = within_squares(residual, means);
    const double within = std::max(inside / (rows - sizes_.size()), kLeastWithinVariance);
    double per_size = 0, log_determinant = 0, kept = 0;
    for (const auto& [size, count] : counts_by_size_) per_size += count / size;
    const double ratio = (means.square().sum() / within - per_size) / sizes_.size();
    if (!(ratio > 0)) return {};
    for (const auto& [size, count] : counts_by_size_) {
      log_determinant += count * std::log1p(ratio * size);
      kept += count * size / (1 + ratio * size) / rows;
    }
    const double between = (sizes_ * means.square() / (1 + ratio * sizes_)).sum();
    const double gain = plain / within;
    return {ratio,
            std::sqrt(gain),
            log_determinant + (inside + between) / within - rows * (1 + std::log(gain)),
            {gain * kept, gain * (1 - kept)}};
  }

  void whiten(const Whitening& by, Eigen::Ref<Matrix> columns) const override {
    if (by.parameter == 0) return;
    const Eigen::ArrayXd shares = (1 - (1 + by.parameter * sizes_).rsqrt()) / sizes_;
    const double scale = by.scale;
    for (auto column : columns.colwise()) {
      Eigen::ArrayXd removed = sums(column);
      removed *= shares;
      for (Index i = 0; i < column.size(); ++i)
        column[i] = scale * (column[i] - removed[labels_[i]]);
    }
  }

  Matrix pool(Matrix columns) const override {
    Matrix pooled(sizes_.size(), columns.cols());
    for (Index j = 0; j < columns.cols(); ++j) pooled.col(j) = sums(columns.col(j));
    return pooled;
  }

  double roughness(const VectorView& column) const override {
    return within_squares(column, sums(column) / sizes_) / column.size();
  }

 private:
  Eigen::ArrayXd sums(const VectorView& column) const {
    require(column.size() == length(labels_), "there must be one cluster label for each row");
    Eigen::ArrayXd totals = Eigen::ArrayXd::Zero(sizes_.size());
    for (Index i = 0; i < column.size(); ++i) totals[labels_[i]] += column[i];
    return totals;
  }

  double within_squares(const VectorView& column, const Eigen::ArrayXd& means) const {
    Eigen::ArrayXd differences(column.size());
    for (Index i = 0; i < column.size(); ++i) differences[i] = column[i] - means[labels_[i]];
    return differences.square().sum();
  }

  Indices labels_;
  Eigen::ArrayXd sizes_;
  std::map<double, double> counts_by_size_;
};

}  // namespace

SharedDependence clustered_rows(Indices labels) {
  return std::make_shared<Clusters>(std::move(labels));
}

}  // namespace singleindex
