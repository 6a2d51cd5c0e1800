#pragma once

#include <cstdint>
#include <memory>

#include "singleindex/base/types.hpp"

namespace singleindex {

// Categorical controls whose levels are projected out, and never written as indicators.
class FixedEffects {
 public:
  using Labels = std::vector<std::int32_t>;

  // One list of labels for each factor, counting from zero. `crossed_rank` is the part of rank()
  // that is not nested in clusters, and so uses up their degrees of freedom.
  FixedEffects(std::vector<Labels> factors, Index crossed_rank);

  Index rows() const { return length(labels_[0]); }
  // Beyond the constant. Levels that depend on each other are all counted.
  Index rank() const { return starts_.back() - length(labels_); }
  Index crossed_rank() const { return crossed_rank_; }

  // The sum of each row's effects, which are listed factor by factor.
  Vector predict(const VectorView& effects) const;

 private:
  friend class Demeaning;

  std::vector<Labels> labels_;  // Numbered through all the factors.
  Indices starts_{0};
  Index crossed_rank_;
  Index largest_ = 0;
};

using SharedEffects = std::shared_ptr<const FixedEffects>;

// Weighted least squares on the levels. Columns come scaled by the roots of the weights. Their
// weighted mean is left in them, for the link's constant to fit.
class Demeaning {
 public:
  // With several factors the solve is iterative, and stops at this share of a column's square.
  Demeaning(SharedEffects effects, Vector root_weights, double tolerance = 0);

  // A column that the levels explain is left with its mean alone, without rounding error.
  void residualize(Eigen::Ref<Matrix> columns) const;

  // The effects that residualize() takes from this column. Each factor's have weighted mean zero.
  Vector effects(const VectorView& column) const;

 private:
  // Four columns go together, side by side in one register.
  using Lanes = Eigen::Array4d;
  using Table = Eigen::Array4Xd;

  Table solve(const Table& columns) const;
  Table eliminated(const Table& effects, Table& largest) const;

  SharedEffects levels_;
  Vector root_;
  Eigen::ArrayXd inverse_weights_;  // Of the levels.
  double tolerance_;
};

// The share of each column's variance that is left within the levels, over its cells that are not
// NaN.
Vector within_shares(const SharedEffects& effects, const MatrixView& values, const Vector& weights);

// Under this share, the levels absorb the column.
inline constexpr double kAbsorbed = 1e-12;

}  // namespace singleindex
