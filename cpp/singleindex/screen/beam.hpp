#pragma once

#include "singleindex/screen/stepper.hpp"

namespace singleindex {

// Grows `width` sets side by side from a state, keeping the best of each size, and returns the
// most promising. One pass serves all live sets, and sets that meet are merged.
//
// Under a link such as z² or sin 2z a true column shows little until several others are in the
// index, so the right set is rarely the best at its first steps.
State explore(const Source& source, const Problem& problem, ColumnPool& pool,
              const IndexSearchOptions& options, const State& from, Index width);

// Whether a fit explains so much, or has so many rows behind it, that the tangent score will show
// whatever is missing. Other starts then have nothing to add.
bool is_decisive(const Problem& problem, const State& state, const State& root, double price);

}  // namespace singleindex
