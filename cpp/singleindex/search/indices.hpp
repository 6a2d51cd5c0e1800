#pragma once

#include "singleindex/search/search.hpp"

namespace singleindex {

struct IndicesResult {
  Fit fit;
  Indices logged;  // The columns that enter through their Logarithm.
  bool capped = false;
};

// Adds indices to a selected one: eta = controls + sum of g_k(x'theta_k).
//
// Each round offers new terms, on the variables that are in already and from a search of the
// residuals. A term stays if the joint fit lowers the criterion and passes the entry test. Then
// variables join and leave any index. `count`, if positive, fixes the number of indices instead.
IndicesResult further_indices(const Source& source, Fit first, const SearchOptions& options,
                              const RefineOptions& links, Index count);

}  // namespace singleindex
