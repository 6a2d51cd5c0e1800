#pragma once

#include "singleindex/columns/panel.hpp"

// Products with a sparse column need only its non-zeros: centring adds a multiple of a vector's
// sum.
namespace singleindex {

// Column j has the entries from starts[j] to starts[j + 1].
std::unique_ptr<Panel> sparse_panel(const Measures& known, std::vector<Entry> entries,
                                    Indices starts);

// Compressed sparse columns. Repeated entries add up. I is int32_t or int64_t.
template <class I>
std::shared_ptr<Columns> sparse_columns(const double* values, const I* row_of, const I* starts,
                                        Index stored_rows, Index cols, Indices rows);

}  // namespace singleindex
