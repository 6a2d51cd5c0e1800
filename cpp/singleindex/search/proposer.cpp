#include "singleindex/search/proposer.hpp"

#include "singleindex/search/tuning.hpp"

namespace singleindex {

State Workspace::from_root(const Indices& columns, const Vector& theta) const {
  Vector padded = Vector::Zero(root.width() + theta.size());
  padded.tail(theta.size()) = theta;
  return stepper().extend(root, pool.variables(columns, Outliers::kWinsorized), padded);
}

bool Proposer::needed(const Workspace& search) const {
  return !is_decisive(search.selected, search.root, search.options);
}

Proposers default_proposers() {
  return {pursuit_proposer(),
          bin_proposer(),
          beam_proposer("narrow beam", tuning::kNarrowBeam, 0),
          near_copy_proposer(),
          beam_proposer("wide beam", tuning::kWideBeam, tuning::kNarrowBeam),
          beam_proposer("widest beam", tuning::kWidestBeam, tuning::kWideBeam)};
}

bool is_decisive(const State& state, const State& root, const SearchOptions& options) {
  if (state.criterion < root.criterion - tuning::kDecisiveGain * options.penalty) return true;
  return state.criterion < root.criterion &&
         state.model.deviance < (1 - tuning::kDecisiveShare) * root.model.deviance;
}

}  // namespace singleindex
