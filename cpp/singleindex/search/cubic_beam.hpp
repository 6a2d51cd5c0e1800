#pragma once

#include "singleindex/base/context.hpp"

// A beam search over sets of a few columns, with cubic links, in single precision. It only
// proposes, so it can be rough: a step costs a hundredth of a Model's.
namespace singleindex {

struct BeamOptions {
  Index width;
  Index patience;  // Levels past the criterion's minimum.
  Index most_columns;
  double penalty;   // For each column, in units of chi-squared.
  double decisive;  // It stops once the criterion has fallen by this much.
  // If given, it gets the leading sets' score vectors at each level, and returns further columns.
  std::function<Matrix(const Matrix&)> more_columns = {};
  Index leading = 0;
};

struct BeamResult {
  Indices columns;
  Vector theta;
  double criterion;  // Less that of the start.
};

// `x` and `y` are standardised under the weights. Every set begins with the leading columns, as
// many as `start` has coefficients.
BeamResult cubic_beam(const MatrixView& x, const Vector& y, const Vector& weights,
                      const Vector& start, const BeamOptions& options, const Context& context);

}  // namespace singleindex
