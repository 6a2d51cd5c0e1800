#include "singleindex/search/proposer.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

class Bins final : public Proposer {
 public:
  std::string name() const override { return "bins"; }

  std::optional<State> propose(const Workspace& search) const override {
    const Vector residual = WorkingProblem(search.problem(), search.root.model.eta).row_scores();
    const Index keep = tuning::kLeaders + search.root.size();
    Indices columns;
    append_leaders(search.source.rank(BinQuery{{keep}, residual}).leaders[0], search.root.support(),
                   tuning::kLeaders, columns);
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
