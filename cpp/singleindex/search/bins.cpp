#include <cmath>

#include "singleindex/base/tails.hpp"
#include "singleindex/search/proposer.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

class Bins final : public Proposer {
 public:
  std::string name() const override { return "bins"; }

  std::optional<State> propose(const Workspace& search) const override {
    const Problem& problem = search.problem();
    const Vector residual = WorkingProblem(problem, search.root.model.eta).row_scores();
    // A curve that passes have missed so far has two bends at least, and must pay for them.
    const double needed = search.options.penalty - 4 * std::log(tuning::kDegreeShare);
    const Wanted leaders{
        tuning::kLeaders + search.selected.size(), false,
        on_freedom(needed, 3) * problem.family->dispersion(search.root.model.deviance)};
    Indices columns;
    append_leaders(search.source.rank(BinQuery{leaders, residual}).leaders[0],
                   search.selected.support(), tuning::kLeaders, columns);
    search.pool.hold(columns);
    std::optional<State> best;
    for (const Index column : columns) {
      State state = search.from_root({column}, Vector::Ones(1));
      if (!best || state.criterion < best->criterion) best = std::move(state);
    }
    return best;
  }
};

}  // namespace

std::shared_ptr<const Proposer> bin_proposer() { return std::make_shared<Bins>(); }

}  // namespace singleindex
