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

Scorer make_scorer(const ProductQuery& query, const Block& block);
Scorer make_scorer(const TangentQuery& query, const Block& block);
Scorer make_scorer(const QuadraticQuery& query, const Block& block);
Scorer make_scorer(const ParabolaQuery& query, const Block& block);
Scorer make_scorer(const BinQuery& query, const Block& block);
Scorer make_scorer(const SketchQuery& query, const Block& block);
Scorer make_scorer(const LeverageQuery& query, const Block& block);
Scorer make_scorer(const TensorQuery& query, const Block& block);

inline void require_rows(const Block& block, std::initializer_list<Index> counts) {
  for (const Index count : counts) {
    require(count == block.columns().rows(), "the query must have one entry for each row");
  }
}

}  // namespace singleindex
