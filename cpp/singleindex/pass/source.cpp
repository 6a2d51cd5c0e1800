#include "singleindex/pass/source.hpp"

#include <algorithm>

#include "singleindex/pass/scorer.hpp"

namespace singleindex {
namespace {

// `leaders` is a heap with its worst on top. Columns arrive in ascending order, so a tie with the
// worst loses.
void offer(const VectorView& scores, Index first, const Wanted& wanted,
           std::vector<Candidate>& leaders) {
  const Index keep = wanted.keep;
  double bar = length(leaders) == keep ? leaders.front().score : wanted.least;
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

Ranking Source::rank(Query query) const {
  std::vector<Query> one;
  one.push_back(std::move(query));
  return std::move(scan(one).front());
}

std::vector<Ranking> BlockSource::scan(const std::vector<Query>& queries) const {
  const std::lock_guard<std::mutex> lock(block_.cache().in_use);
  const int threads = context().threads();
  const auto is_tensor = [](const Query& q) { return std::holds_alternative<TensorQuery>(q); };
  require(std::count_if(queries.begin(), queries.end(), is_tensor) <= 1,
          "the cache carries the moments of one tensor query at a time");
  struct Answer {
    Scorer scorer;
    Wanted wanted;
    std::vector<Ranking> parts;  // One for each thread.
    Matrix all;
  };
  std::vector<Answer> answers;
  for (const Query& query : queries) {
    Scorer scorer = std::visit([&](const auto& each) { return make_scorer(each, block_); }, query);
    const Ranking empty{std::vector<std::vector<Candidate>>(scorer.lists), {}};
    Matrix all(wanted(query).every_column ? cols() : 0, scorer.lists);
    answers.push_back(
        {std::move(scorer), wanted(query), std::vector<Ranking>(threads, empty), std::move(all)});
  }

  std::vector<Scratch> scratch(threads);
  std::vector<Matrix> scores(threads);
  context().for_each(block_.panels(), rows() * block_.width(0), [&](Index panel, int worker) {
    Matrix& out = scores[worker];
    for (auto& [scorer, wanted, parts, all] : answers) {
      out.resize(block_.width(panel), scorer.lists);
      scorer.score(panel, scratch[worker], out);
      if (wanted.every_column) all.middleRows(block_.first(panel), out.rows()) = out;
      for (Index list = 0; list < scorer.lists && wanted.keep > 0; ++list) {
        offer(out.col(list), block_.options().offset + block_.first(panel), wanted,
              parts[worker].leaders[list]);
      }
    }
  });
  std::vector<Ranking> rankings;
  for (Answer& answer : answers) {
    rankings.push_back(merge(answer.parts, answer.wanted.keep));
    rankings.back().scores = std::move(answer.all);
  }
  context().report_pass();
  return rankings;
}

Matrix BlockSource::gather(const Indices& columns) const {
  return block_.columns().gather(columns, context());
}

BlockSource matrix_source(const Matrix& x, BlockOptions options, Context context) {
  constexpr Index kSmallestBudget = Index{1} << 28;
  auto cache = std::make_shared<BlockCache>(std::max(kSmallestBudget, 2 * x.size()));
  return {Block(dense_columns(x), Vector::Ones(x.rows()), std::move(options), std::move(cache)),
          std::move(context)};
}

}  // namespace singleindex
