#include "singleindex/screen/blind_starts.hpp"

#include <algorithm>
#include <array>
#include <bitset>
#include <cmath>
#include <set>
#include <tuple>
#include <utility>

#include "singleindex/pass/scorer.hpp"

namespace singleindex {
namespace {

constexpr Index kBinnedStarts = 3;
constexpr Index kPairedStarts = 12;
// The sketch of every column comes back from its pass, so very wide matrices go without.
constexpr Index kMaxSketched = 1 << 21;
constexpr int kSketchBits = 32 * kSketchWords;
// Columns correlated at 0.97 disagree in 10 of the 128 bits, give or take 3.
constexpr int kMaxDisagreement = 16;
constexpr Index kNeighbours = 8;

using Sketch = std::array<std::uint32_t, kSketchWords>;

int disagreement(const Sketch& a, const Sketch& b) {
  int count = 0;
  for (Index word = 0; word < kSketchWords; ++word) {
    count += static_cast<int>(std::bitset<32>(a[word] ^ b[word]).count());
  }
  return count;
}

}  // namespace

std::vector<BlindStart> binned_starts(const Source& source, const Vector& residual) {
  std::vector<BlindStart> starts;
  const Ranking ranking = source.scan({Score::kBins, residual, kBinnedStarts});
  for (const Candidate& leader : ranking.leaders[0]) {
    starts.push_back({{leader.column}, Vector::Ones(1)});
  }
  return starts;
}

// Comparing all pairs would cost d². Nearly equal columns almost surely agree on all of some 16
// bits of their sketches, so only columns that share such a band are compared.
std::vector<BlindStart> paired_starts(const Source& source, const Vector& residual) {
  const Index cols = source.cols();
  if (cols > kMaxSketched) return {};
  const Matrix scores = source.scan({Score::kSketch, residual, 0, true}).scores;
  const Vector pull = scores.col(kSketchWords);
  std::vector<Sketch> sketches(cols);
  Indices by_pull;
  for (Index j = 0; j < cols; ++j) {
    for (Index k = 0; k < kSketchWords; ++k)
      sketches[j][k] = static_cast<std::uint32_t>(scores(j, k));
    if (pull[j] != 0) by_pull.push_back(j);
  }
  // An order that does not depend on where columns stand.
  std::stable_sort(by_pull.begin(), by_pull.end(),
                   [&](Index a, Index b) { return std::abs(pull[a]) < std::abs(pull[b]); });

  std::set<std::tuple<double, Index, Index, double>> best;
  Indices latest, previous(cols);
  for (Index band = 0; band < 2 * kSketchWords; ++band) {
    source.context().poll();
    latest.assign(1 << 15, -1);
    for (const Index a : by_pull) {
      // A column and its negative share a key.
      const std::uint32_t bits = sketches[a][band / 2] >> (16 * (band % 2));
      const std::uint32_t key = (bits & 0x8000 ? ~bits : bits) & 0x7FFF;
      previous[a] = std::exchange(latest[key], a);
      for (Index b = previous[a], seen = 0; b >= 0 && seen < kNeighbours; b = previous[b], ++seen) {
        const int apart = disagreement(sketches[a], sketches[b]);
        const int angle = std::min(apart, kSketchBits - apart);
        if (angle > kMaxDisagreement) continue;
        const double sign = apart == angle ? 1 : -1;
        const double score = std::abs(pull[a] - sign * pull[b]) / (angle + 2);
        best.emplace(-score, std::min(a, b), std::max(a, b), sign);
        if (length(best) > kPairedStarts) best.erase(std::prev(best.end()));
      }
    }
  }
  std::vector<BlindStart> starts;
  for (const auto& [score, a, b, sign] : best) {
    if (score < 0) starts.push_back({{a, b}, Eigen::Vector2d(1, -sign)});
  }
  return starts;
}

}  // namespace singleindex
