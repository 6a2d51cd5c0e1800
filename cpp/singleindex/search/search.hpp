#pragma once

#include "singleindex/model/refine.hpp"
#include "singleindex/search/proposer.hpp"

namespace singleindex {

struct SearchResult : ScreenResult {
  // Of y on the support, under the family's resistant loss.
  Fit fit;
  // The one whose start led to the support: "forward" for the search from the root.
  std::string proposer;
  // The columns that came nearest to entering.
  Indices runners_up;
};

// Selects the variables of a single index. Anything may propose, and the entry test decides.
//
// Stepwise search from the included variables makes the first proposal. Then each proposer that is
// needed, and within the budget, offers a start for another. The source should winsorise outliers.
SearchResult index_search(const Source& source, const Problem& problem,
                          const SearchOptions& options,
                          const Proposers& proposers = default_proposers());

// The entry test's verdict on one given model. `columns` begins with the included ones. If a
// search of part of the rows has `pretested` them, the path starts from the whole model.
SearchResult confirm(const Source& source, const Problem& problem, const SearchOptions& options,
                     const Indices& columns, const Vector& theta, Index degree,
                     bool pretested = false);

}  // namespace singleindex
