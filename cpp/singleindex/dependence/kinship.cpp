#include <cmath>

#include "singleindex/base/cross.hpp"
#include "singleindex/dependence/dependence.hpp"

namespace singleindex {
namespace {

// A column's whitened variance is known only along the leading axes, and averaged over the others.
constexpr double kResolution = 0.1;

class Kinship final : public Dependence {
 public:
  Kinship(const double* whitener, Matrix axes, WhitenedVariance variance)
      : whitener_(whitener, axes.rows(), axes.rows()),
        axes_(std::move(axes)),
        variance_(variance) {}

  bool independent() const override { return false; }
  bool known() const override { return true; }

  Whitening estimate(const Vector& residual) const override {
    require(residual.size() == axes_.rows(), "the kinship must have one row for each response");
    const double whitened = cross(whitener_, residual).squaredNorm();
    if (whitened <= kExactFit * residual.size()) return {};
    const double gain = residual.squaredNorm() / whitened;
    return {1,
            std::sqrt(gain),
            -residual.size() * std::log(gain),
            {gain * variance_.base, gain * variance_.slope, kResolution}};
  }

  void whiten(const Whitening& by, Eigen::Ref<Matrix> columns) const override {
    // In this order each part of the large matrix is read once for all the columns.
    if (by.whitens()) columns = by.scale * cross(columns, whitener_).transpose();
  }

  double roughness(const VectorView& column) const override {
    return 1 - cross(axes_, column).squaredNorm() / column.size();
  }

 private:
  Eigen::Map<const Matrix> whitener_;
  Matrix axes_;
  WhitenedVariance variance_;
};

}  // namespace

SharedDependence related_rows(const double* whitener, Matrix axes, WhitenedVariance variance) {
  return std::make_shared<Kinship>(whitener, std::move(axes), variance);
}

}  // namespace singleindex
