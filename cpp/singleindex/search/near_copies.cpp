#include <array>
#include <bitset>
#include <cmath>
#include <tuple>
#include <utility>

#include "singleindex/pass/scorer.hpp"
#include "singleindex/search/proposer.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

// The sketch of every column comes back from its pass, so very wide matrices go without.
constexpr Index kMaxSketched = 1 << 21;
constexpr int kSketchBits = 32 * kSketchWords;

using Sketch = std::array<std::uint32_t, kSketchWords>;

int disagreement(const Sketch& a, const Sketch& b) {
  int count = 0;
  for (Index word = 0; word < kSketchWords; ++word) {
    count += static_cast<int>(std::bitset<32>(a[word] ^ b[word]).count());
  }
  return count;
}

struct Pair {
  double score;
  Index first, second;
  double sign;  // Of their correlation.

  bool operator<(const Pair& other) const {
    return std::tuple(-score, first, second) < std::tuple(-other.score, other.first, other.second);
  }
};

// Calls use(a, b, angle, sign) for close columns. Comparing all pairs would cost d². Nearly equal
// columns almost surely agree on all of some 16 bits of their sketches, so only columns that share
// such a band are compared, each with a few of those before it in the order.
template <class Use>
void each_pair(const std::vector<Sketch>& sketches, const Indices& order, Use use) {
  std::vector<std::int32_t> latest, previous(sketches.size());
  for (Index band = 0; band < 2 * kSketchWords; ++band) {
    latest.assign(1 << 15, -1);
    for (const Index a : order) {
      // A column and its negative share a key.
      const std::uint32_t bits = sketches[a][band / 2] >> (16 * (band % 2));
      const std::uint32_t key = (bits ^ (0 - (bits >> 15 & 1))) & 0x7FFF;
      previous[a] = std::exchange(latest[key], static_cast<std::int32_t>(a));
      for (Index b = previous[a], seen = 0; b >= 0 && seen < tuning::kLeaders;
           b = previous[b], ++seen) {
        const int apart = disagreement(sketches[a], sketches[b]);
        const int angle = std::min(apart, kSketchBits - apart);
        if (angle <= tuning::kNearCopyBits) use(a, b, angle, apart == angle ? 1.0 : -1.0);
      }
    }
  }
}

std::set<Pair> best_pairs(const Source& source, const Vector& residual) {
  const Matrix scores = source.rank(SketchQuery{{0, true}, residual}).scores;
  const Vector product = scores.col(kSketchWords);
  std::vector<Sketch> sketches(source.cols());
  Indices order;
  for (Index j = 0; j < source.cols(); ++j) {
    for (Index k = 0; k < kSketchWords; ++k)
      sketches[j][k] = static_cast<std::uint32_t>(scores(j, k));
    if (sketches[j] != Sketch{}) order.push_back(j);
  }
  bool any = false;
  each_pair(sketches, order, [&](auto...) { any = true; });
  *source.options().lacks_near_copies = !any;
  if (!any) return {};

  // An order that does not depend on where columns stand.
  std::stable_sort(order.begin(), order.end(),
                   [&](Index a, Index b) { return std::abs(product[a]) < std::abs(product[b]); });
  std::set<Pair> best;
  each_pair(sketches, order, [&](Index a, Index b, int angle, double sign) {
    const double score = std::abs(product[a] - sign * product[b]) / (angle + 2);
    if (score > 0) best.insert({score, std::min(a, b), std::max(a, b), sign});
    if (length(best) > tuning::kLeaders) best.erase(std::prev(best.end()));
  });
  return best;
}

class NearCopies final : public Proposer {
 public:
  std::string name() const override { return "near copies"; }

  bool needed(const Workspace& search) const override {
    return search.source.cols() <= kMaxSketched && !*search.source.options().lacks_near_copies &&
           Proposer::needed(search);
  }

  std::optional<State> propose(const Workspace& search) const override {
    const Vector residual = WorkingProblem(search.problem(), search.root.model.eta).row_scores();
    const std::set<Pair> pairs = best_pairs(search.source, residual);
    Indices columns;
    for (const Pair& pair : pairs) columns.insert(columns.end(), {pair.first, pair.second});
    search.pool.hold(std::move(columns));
    const Indices included = search.root.support();
    std::optional<State> best;
    for (const Pair& pair : pairs) {
      if (contains(included, pair.first) || contains(included, pair.second)) continue;
      State state = search.from_root({pair.first, pair.second}, Eigen::Vector2d(1, -pair.sign));
      if (!best || state.criterion < best->criterion) best = std::move(state);
    }
    return best;
  }
};

}  // namespace

std::shared_ptr<const Proposer> near_copy_proposer() { return std::make_shared<NearCopies>(); }

}  // namespace singleindex
