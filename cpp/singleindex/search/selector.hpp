#pragma once

#include "singleindex/model/refine.hpp"
#include "singleindex/search/entry_test.hpp"
#include "singleindex/search/stepwise.hpp"

namespace singleindex {

// A set of variables, fitted in the two ways that the entry test looks at it.
struct Selection {
  Proposal robust;          // The proposals' response, on winsorised columns.
  Fit measured;             // y under the family's resistant loss, on the columns as measured.
  Indices runners_up = {};  // The candidates whose scores came near the critical value, and failed.
};

// Puts proposals to the entry test. A variable belongs if, given the others, it passes in either
// fit and moves the mean of y. Ranks see more than the mean: a column that only scales skewed noise
// shifts them.
class Selector {
 public:
  // Unless the proposals' response is `exchangeable`, only the fit of y is evidence.
  Selector(const Source& source, ColumnPool& pool, Stepwise& stepwise, const Problem& problem,
           const SearchOptions& options, bool exchangeable);

  // Drops the variables that fail and adds the candidates that pass, until the set stands. `theta`
  // and `degree` are where the fit of y starts.
  Selection decide(Proposal proposal, Vector theta, Index degree);
  // These have passed on part of the rows, so overwhelming evidence on all needs no further test.
  void trust(Indices columns) { tested_before_ = std::move(columns); }

 private:
  Fit fit_measured(const Variables& given, const Vector& theta, Index degree) const;
  bool moves_mean(const Evidence& measured) const;
  bool passes(const Evidence& evidence, Index column) const;
  bool holds(const Selection& selection, Index position) const;
  Indices weakest_first(const State& state) const;
  Proposal supported_part(Proposal proposal) const;
  // Whether a variable was dropped.
  bool drop_failing(Selection& selection) const;
  // The column that was added, or -1.
  Index add_passing(Selection& selection, const Indices& candidates);

  const Source& source_;
  ColumnPool& pool_;
  Stepwise& stepwise_;
  Problem problem_;
  const SearchOptions& options_;
  TestOptions test_;
  bool exchangeable_;
  Indices tested_before_;
};

}  // namespace singleindex
