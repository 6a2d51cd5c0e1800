#pragma once

#include "singleindex/columns/panel.hpp"

// Calls are multiplied as they lie. A table turns a column's four codes into small integers, which
// multiply vectors that are rounded to bytes. The sums are exact, so the same on every processor.
namespace singleindex {

std::unique_ptr<Panel> packed_panel(Measures& known, Calls calls);

// The body of a PLINK file: `cols` runs of whole bytes. The rows may come in any order.
std::shared_ptr<Columns> packed_columns(const std::uint8_t* data, Index stored_rows, Index cols,
                                        Indices rows);

}  // namespace singleindex
