#pragma once

#include "singleindex/base/types.hpp"

// A pass is (query, block of columns, the block's cache) -> a ranking that merges. Queries and
// rankings are plain values, small enough to send to wherever the columns live.

namespace singleindex {

// What to compute for each standardised column x, and what Query::vectors then holds.
enum class Score {
  // A list for each vector v: an upper bound on |x'v|, tight to coarse_error().
  kProduct,
  // Vectors come in threes (t, r, s), one triple for each model. Two lists for each: the tangent
  // score (x't)², and the block score (x'r)² + (x's)² + (h2(x)'r)².
  kExplore,
  // One such triple, then c and P. The tangent score is divided by x²'c - |P'x|², the squared
  // norm of the candidate's direction outside the model's Jacobian.
  kClimb,
  // One weighted residual. The sum of squares that ten bins of x explain.
  kBins,
  // One vector v. No lists: four words of a sign sketch of x, then x'v.
  kSketch,
  // The response, then the selected columns. The fall in the residual sum of squares when x
  // joins their tensor basis of Query::degree.
  kTensor,
};

struct Query {
  Score score = Score::kProduct;
  Matrix vectors;
  Index keep = 0;             // Leaders to return from each list.
  bool every_column = false;  // Whether to return all scores too.
  Index degree = 0;
};

struct Candidate {
  Index column;
  double score;

  // Best first; ties go to the lowest column.
  bool operator<(const Candidate& other) const {
    return score != other.score ? score > other.score : column < other.column;
  }
};

struct Ranking {
  std::vector<std::vector<Candidate>> leaders;  // For each list; only positive scores.
  Matrix scores;                                // Columns by lists, if asked for.
};

// Joins the rankings of consecutive blocks.
Ranking merge(const std::vector<Ranking>& parts, Index keep);

}  // namespace singleindex
