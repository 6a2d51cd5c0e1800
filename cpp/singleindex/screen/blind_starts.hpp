#pragma once

#include "singleindex/pass/source.hpp"

// Starts for signals that no low Hermite term of a single column can see.

namespace singleindex {

struct BlindStart {
  Indices columns;
  Vector theta;
};

// Columns whose ten bins explain most of the weighted residual: cos 3x is found this way.
std::vector<BlindStart> binned_starts(const Source& source, const Vector& residual);

// Differences of nearly equal columns that follow the weighted residual. Each column alone says
// next to nothing of such a signal.
std::vector<BlindStart> paired_starts(const Source& source, const Vector& residual);

}  // namespace singleindex
