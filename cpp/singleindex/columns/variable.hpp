#pragma once

#include <memory>

#include "singleindex/base/types.hpp"

namespace singleindex {

// What a search selects: a column, or the indicators of a category's levels after the first. The
// values are standardised, and the models that hold it share them.
struct Variable {
  Index column;
  std::shared_ptr<const Matrix> values;
  std::shared_ptr<const Indices> gaps = nullptr;  // The rows whose values are filled in, if any.

  Index width() const { return values->cols(); }
};

using Variables = std::vector<Variable>;

// The columns of a matrix that is standardised already, in runs of these widths or one by one.
// `filled`, if given, is not zero in the cells that were gaps.
Variables variables_of(const MatrixView& x, Indices widths = {}, const Matrix& filled = {});

Index width_of(const Variables& variables);

// Writes their columns side by side.
void write_values(const Variables& variables, Eigen::Ref<Matrix> out);

}  // namespace singleindex
