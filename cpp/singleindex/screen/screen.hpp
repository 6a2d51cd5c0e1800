#pragma once

#include <algorithm>

#include "singleindex/base/types.hpp"

// What the tensor screen and the index search have in common.

namespace singleindex {

struct ScreenOptions {
  double effective_rows = 0;  // The n of the criterion.
  double price = 0;           // Of one parameter: log n + 2 eta log d for the paper's (4.12).
  Index patience = 3;         // Steps past the criterion's minimum.
  Index max_features = 0;
  Indices include;  // Selected from the start and never dropped.
};

struct Step {
  Index column;  // -1 for the model that the screen starts from.
  bool added;    // Or dropped.
  double deviance;
  Index parameters;
  double criterion;
};

struct ScreenResult {
  Indices support;  // In order of entry.
  std::vector<Step> path;
  bool capped = false;  // A limit stopped the screen while the criterion was still falling.
};

// Columns that differ only in units score alike up to rounding; the lowest of them must win.
inline constexpr double kTie = 1e-7;

inline bool contains(const Indices& columns, Index column) {
  return std::find(columns.begin(), columns.end(), column) != columns.end();
}

}  // namespace singleindex
