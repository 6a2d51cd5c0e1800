#include "singleindex/pass/query.hpp"

#include <algorithm>

namespace singleindex {

Ranking merge(const std::vector<Ranking>& parts, Index keep) {
  require(!parts.empty(), "there is nothing to merge");
  Ranking whole;
  whole.leaders.resize(parts.front().leaders.size());
  Index rows = 0;
  for (const Ranking& part : parts) rows += part.scores.rows();
  whole.scores.resize(rows, parts.front().scores.cols());

  rows = 0;
  for (const Ranking& part : parts) {
    whole.scores.middleRows(rows, part.scores.rows()) = part.scores;
    rows += part.scores.rows();
    for (std::size_t list = 0; list < whole.leaders.size(); ++list) {
      const std::vector<Candidate>& more = part.leaders.at(list);
      whole.leaders[list].insert(whole.leaders[list].end(), more.begin(), more.end());
    }
  }
  for (std::vector<Candidate>& list : whole.leaders) {
    std::sort(list.begin(), list.end());
    list.resize(std::min(keep, length(list)));
  }
  return whole;
}

}  // namespace singleindex
