#pragma once

#include "singleindex/model/problem.hpp"
#include "singleindex/pass/source.hpp"

namespace singleindex {

// Of each column alone, given the controls: does a line in it, or a parabola, explain the response?
struct ColumnTests {
  Vector gains;       // The fall in the sum of squares.
  Vector statistics;  // Chi-squared,
  Vector freedom;     // on so many degrees of freedom: none for a constant, one for two values.
};

// For least squares on independent rows one pass tests every column, and the
// leaders are tested again by their permutation distribution. Dependent rows are whitened and
// pooled.
ColumnTests column_tests(const Source& source, Problem problem, bool bends);

}  // namespace singleindex
