#include "singleindex/columns/variable.hpp"

namespace singleindex {

Variables variables_of(const MatrixView& x, Indices widths, const Matrix& filled) {
  require(filled.rows() == 0 || (filled.rows() == x.rows() && filled.cols() == x.cols()),
          "the gaps must match the columns");
  if (widths.empty()) widths.assign(x.cols(), 1);
  Variables all;
  Index first = 0;
  for (const Index width : widths) {
    require(width > 0 && first + width <= x.cols(), "the widths must add up to the columns");
    all.push_back({length(all), std::make_shared<Matrix>(x.middleCols(first, width))});
    Indices gaps;
    for (Index i = 0; i < filled.rows(); ++i) {
      if (filled(i, first) != 0) gaps.push_back(i);
    }
    if (!gaps.empty()) all.back().gaps = std::make_shared<Indices>(std::move(gaps));
    first += width;
  }
  return all;
}

Index width_of(const Variables& variables) {
  Index width = 0;
  for (const Variable& variable : variables) width += variable.width();
  return width;
}

void write_values(const Variables& variables, Eigen::Ref<Matrix> out) {
  Index first = 0;
  for (const Variable& variable : variables) {
    out.middleCols(first, variable.width()) = *variable.values;
    first += variable.width();
  }
}

}  // namespace singleindex
