#include "singleindex/pass/source.hpp"

#include <algorithm>

#include "singleindex/pass/scorer.hpp"

namespace singleindex {
namespace {

Scorer make_scorer(const Query& query, const Block& block) {
  switch (query.score) {
    case Score::kProduct:
      return product_scorer(query, block);
    case Score::kExplore:
    case Score::kClimb:
      return index_scorer(query, block);
    case Score::kBins:
      return bin_scorer(query, block);
    case Score::kSketch:
      return sketch_scorer(query, block);
    case Score::kTensor:
      return tensor_scorer(query, block);
  }
  throw std::invalid_argument("unknown score");
}

// `leaders` is a heap with its worst on top. Columns arrive in ascending order, so a tie with the
// worst loses.
void offer(const VectorView& scores, Index first, Index keep, std::vector<Candidate>& leaders) {
  double bar = length(leaders) == keep ? leaders.front().score : 0;
  for (Index j = 0; j < scores.size(); ++j) {
    if (!(scores[j] > bar)) continue;
    // Rounded, so that copies of a column in other units tie as well.
    const double score = static_cast<float>(std::min(scores[j], 1e38));
    if (score <= bar) continue;
    if (length(leaders) == keep) {
      std::pop_heap(leaders.begin(), leaders.end());
      leaders.pop_back();
    }
    leaders.push_back({first + j, score});
    std::push_heap(leaders.begin(), leaders.end());
    if (length(leaders) == keep) bar = leaders.front().score;
  }
}

}  // namespace

Ranking BlockSource::scan(const Query& query) const {
  require(query.vectors.rows() == rows(), "the query must have one entry for each row");
  const std::lock_guard<std::mutex> lock(block_.cache().in_use);
  const Scorer scorer = make_scorer(query, block_);
  const int threads = context().threads();
  std::vector<Scratch> scratch(threads);
  std::vector<Matrix> scores(threads);
  std::vector<Ranking> parts(threads, {std::vector<std::vector<Candidate>>(scorer.lists), {}});
  Matrix all(query.every_column ? cols() : 0, scorer.lists);

  context().for_each(block_.panels(), rows() * block_.width(0), [&](Index panel, int worker) {
    Matrix& out = scores[worker];
    out.resize(block_.width(panel), scorer.lists);
    scorer.score(panel, scratch[worker], out);
    if (query.every_column) all.middleRows(block_.first(panel), out.rows()) = out;
    for (Index list = 0; list < scorer.lists && query.keep > 0; ++list) {
      offer(out.col(list), block_.options().offset + block_.first(panel), query.keep,
            parts[worker].leaders[list]);
    }
  });
  Ranking ranking = merge(parts, query.keep);
  ranking.scores = std::move(all);
  context().report_pass();
  return ranking;
}

Matrix BlockSource::gather(const Indices& columns) const {
  for (const Index column : columns) require(column >= 0 && column < cols(), "no such column");
  constexpr Index kGroup = 8;
  Matrix out(rows(), length(columns));
  context().for_each(
      (out.cols() + kGroup - 1) / kGroup, 8 * kGroup * rows(), [&](Index group, int) {
        const Index first = group * kGroup, count = std::min(kGroup, out.cols() - first);
        const Indices wanted(columns.begin() + first, columns.begin() + first + count);
        block_.columns().read(wanted, out.middleCols(first, count));
      });
  return out;
}

BlockSource matrix_source(const Matrix& x, WildCells wild, Context context) {
  constexpr Index kSmallestBudget = Index{1} << 28;
  auto cache = std::make_shared<BlockCache>(std::max(kSmallestBudget, 2 * x.size()));
  return {Block(dense_columns(x), Vector::Ones(x.rows()), {0, {}, wild}, std::move(cache)),
          std::move(context)};
}

}  // namespace singleindex
