#pragma once

#include <optional>

#include "singleindex/base/types.hpp"

namespace singleindex {

struct Copies {
  Indices labels;    // Shared by a row and its copies, and numbered in order of appearance.
  bool in_response;  // Whether y is copied too, and not only the columns.
};

// Finds rows that are copies of each other, as a join or a bootstrap leaves them. Counted as
// independent, they make noise look like signal. `x` holds a few columns.
//
// Independent rows coincide too, but mostly in common values. So the evidence is the surprisal of
// the cells in which rows agree, and the verdict rests on the rarer half of the rows.
std::optional<Copies> find_copies(const MatrixView& x, const Vector& y);

}  // namespace singleindex
