#pragma once

#include <map>

#include "singleindex/search/categories.hpp"
#include "singleindex/search/stepper.hpp"

namespace singleindex {

// A model that is put to the entry test.
struct Proposal {
  State state;
  std::vector<Step> path;  // The state's trail, and the steps that were tried past it.
  bool capped = false;     // The criterion was still falling at the limit on variables.
};

// Stepwise search under the stepper's criterion, on winsorised columns.
class Stepwise {
 public:
  Stepwise(const Source& source, ColumnPool& pool, Stepper stepper, const SearchOptions& options)
      : source_(source),
        pool_(pool),
        stepper_(std::move(stepper)),
        options_(options),
        categories_(source) {}

  const Stepper& stepper() const { return stepper_; }

  // The included variables alone.
  State root() const;
  // One pass gives a shortlist. Steps use it until `patience` of them in a row have not helped,
  // and only then is there another pass. A set is accepted at most once, so the search ends.
  Proposal improve(State start);
  // The columns outside the state that lead its pass, ascending. A set is scanned only once. The
  // same pass answers any further queries, and their leaders join the list.
  Indices shortlist(const State& state, std::vector<Query> queries = {});
  // Whether a pass has been made for this set.
  bool visited(const State& state) const { return shortlists_.count(sorted(state.support())); }

 private:
  const Source& source_;
  ColumnPool& pool_;
  Stepper stepper_;
  const SearchOptions& options_;
  CategoryScan categories_;
  std::map<Indices, Indices> shortlists_;
};

}  // namespace singleindex
