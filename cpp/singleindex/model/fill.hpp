#pragma once

#include "singleindex/columns/variable.hpp"
#include "singleindex/model/problem.hpp"

// Fills gaps from the other columns of their row.
//
// With a gap read as its column's mean, any correlated column would enter a model to predict the
// gaps. Filled from all the model's columns, a gap leaves none of them anything to add.
namespace singleindex {

// The first two moments of some standardised columns.
struct GapModel {
  // By the EM algorithm, from columns with NaN, which it fills. `absorbed` may be null; if not, the
  // columns are also predicted by their levels.
  static GapModel fit(Eigen::Ref<Matrix> columns, const Vector& weights,
                      const SharedEffects& absorbed);

  // Puts each NaN's linear prediction in its place. Returns, for each row, the variance that this
  // leaves in loadings'x.
  Vector fill(Eigen::Ref<Matrix> columns, const Vector& loadings) const;

  Vector means;
  Matrix covariance;
};

bool has_gaps(const Variables& variables);

// The variables, filled from each other and from the controls.
Variables completed(Variables variables, const Problem& problem);

}  // namespace singleindex
