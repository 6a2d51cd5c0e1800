#pragma once

#include "singleindex/columns/columns.hpp"

// Views that are made of other views. None copies anything.
namespace singleindex {

using SharedColumns = std::shared_ptr<const Columns>;

// Column j is column sources[j] of the parts set side by side. If levels[j] is not negative, it is
// the indicator that this column equals levels[j]. Gaps stay gaps.
std::shared_ptr<Columns> arranged_columns(std::vector<SharedColumns> parts, Indices sources,
                                          Indices levels);

// NaN wherever the mask is not zero.
std::shared_ptr<Columns> masked_columns(SharedColumns values, SharedColumns mask);

}  // namespace singleindex
