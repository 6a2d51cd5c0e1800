#include "singleindex/search/categories.hpp"

#include <cmath>

#include "singleindex/search/moves.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {

Indices CategoryScan::leaders(const Problem& problem, const Model& model) {
  const std::map<Index, Index>& levels = source_.options().levels;
  if (levels.empty()) return {};
  if (columns_.empty()) {
    labels_.resize(source_.rows(), length(levels));
    for (const auto& [column, count] : levels) {
      const Eigen::ArrayXd values = source_.gather({column});
      labels_.col(length(columns_)) =
          (values >= 0 && values < count).select(values, count).cast<int>();
      columns_.push_back(column);
    }
  }

  const WorkingProblem working(problem, model.eta);
  const Vector slope = model.last().slope(), scores = slope.cwiseProduct(working.row_scores());
  const Vector sizes = slope.cwiseProduct(working.root).cwiseAbs2();
  const double unit = scores.squaredNorm() / sizes.sum();
  std::vector<Candidate> ranked;
  for (Index k = 0; k < length(columns_) && unit > 0; ++k) {
    const Index count = levels.at(columns_[k]);
    Eigen::ArrayXd sums = Eigen::ArrayXd::Zero(count + 1), totals = sums;
    for (Index i = 0; i < scores.size(); ++i) {
      sums[labels_(i, k)] += scores[i];
      totals[labels_(i, k)] += sizes[i];
    }
    const double chi_squared =
        (totals > 0).select(sums.square() / totals, 0).head(count).sum() / unit;
    // These sums ignore what the model holds already, so they only rule out the dear ones.
    if (count > tuning::kShortlist && chi_squared < count / tuning::kDoubt) continue;
    ranked.push_back({columns_[k], std::sqrt(chi_squared) - std::sqrt(count - 1.0)});
  }
  std::sort(ranked.begin(), ranked.end());
  Indices best;
  append_leaders(ranked, model.last().columns(), tuning::kLeaders, best);
  return best;
}

}  // namespace singleindex
