#pragma once

#include <functional>

#include "singleindex/columns/block.hpp"
#include "singleindex/pass/query.hpp"

namespace singleindex {

// A query made ready for one block. `score` fills one row of `lists` scores for each column of a
// panel, and may run on several panels at once.
struct Scorer {
  Index lists;
  std::function<void(Index panel, Scratch& scratch, Eigen::Ref<Matrix> out)> score;
};

Scorer product_scorer(const Query& query, const Block& block);
Scorer index_scorer(const Query& query, const Block& block);
Scorer bin_scorer(const Query& query, const Block& block);
Scorer sketch_scorer(const Query& query, const Block& block);
Scorer tensor_scorer(const Query& query, const Block& block);

inline constexpr Index kSketchWords = 4;

}  // namespace singleindex
