#pragma once

#include "singleindex/screen/stepper.hpp"

namespace singleindex {

struct IndexSearchResult : ScreenResult {
  Vector theta;  // On the source's standardised columns.
  Index degree = 0;
};

// Finds the set of columns whose single-index fit has the least
//     -2 log-likelihood + price * variables + log(n) * (degree - 1).
// It climbs greedily first, and widens to blind starts and beams only while little is explained.
//
// The wide beams propose their sets on `second_response`, another transform of the same y: ranks
// flatten the tails that an even link shows most in. Sets are always judged on the problem's own.
IndexSearchResult index_search(const Source& source, Problem problem, const Vector& second_response,
                               const IndexSearchOptions& options);

// The best few columns to add to a finished fit on `x`, the columns `support`.
std::vector<Move> best_additions(const Source& source, const Problem& problem,
                                 const Indices& support, const MatrixView& x, const IndexFit& fit,
                                 Index count);

}  // namespace singleindex
