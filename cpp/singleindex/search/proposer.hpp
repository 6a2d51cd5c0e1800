#pragma once

#include "singleindex/model/refine.hpp"
#include "singleindex/search/stepwise.hpp"

namespace singleindex {

// The search as a proposer sees it.
struct Workspace {
  const Source& source;
  ColumnPool& pool;
  Stepwise& stepwise;
  const SearchOptions& options;
  const Vector& response;  // y less the controls' part, before any ranking.
  const State& root;       // The included variables alone.
  const State& selected;   // What has passed the entry test so far,
  const Fit& measured;     // and its fit to y.
  Indices& working_set;    // The columns that wide beams search, once one has chosen them.

  const Stepper& stepper() const { return stepwise.stepper(); }
  const Problem& problem() const { return stepper().problem(); }
  // The root with these columns, and an index that is zero on the root's own.
  State from_root(const Indices& columns, const Vector& theta) const;
};

// Offers a starting model. Stepwise search improves it, and the entry test decides.
class Proposer {
 public:
  virtual ~Proposer() = default;

  // As results and SearchOptions::without name it.
  virtual std::string name() const = 0;
  // Whether it might add anything. By default it looks for a link that hides its variables, and so
  // is needed only while little is explained.
  virtual bool needed(const Workspace& search) const;
  // How many sets it follows at once.
  virtual Index work() const { return 1; }
  // A state of the search's stepper that grew from the root.
  virtual std::optional<State> propose(const Workspace& search) const = 0;
};

using Proposers = std::vector<std::shared_ptr<const Proposer>>;

// Many strong variables, each of which is lost in the noise that the others make.
std::shared_ptr<const Proposer> pursuit_proposer();
// Columns whose ten bins explain the residual. No low Hermite term sees cos 3x.
std::shared_ptr<const Proposer> bin_proposer();
// Differences of nearly equal columns, of which each alone says next to nothing.
std::shared_ptr<const Proposer> near_copy_proposer();
// Many sets grown side by side. Under z² or sin 2z a true column shows little until several others
// are in the index, so the right set is rarely the best at its first steps. `narrower` is the width
// of the beam before it.
std::shared_ptr<const Proposer> beam_proposer(std::string name, Index width, Index narrower);

// Cheapest first.
Proposers default_proposers();

// Whether a fit is so good that the tangent score will show whatever it lacks.
bool is_decisive(const State& state, const State& root, const SearchOptions& options);

}  // namespace singleindex
