#pragma once

#include <variant>

#include "singleindex/dependence/dependence.hpp"

// A pass is (query, block of columns, the block's cache) -> a ranking that merges. Queries and
// rankings are plain values, small enough to send to wherever the columns live.

namespace singleindex {

// A query gives one or more lists of scores, with a score for each standardised column x.
struct Wanted {
  Index keep = 0;             // Leaders to return from each list.
  bool every_column = false;  // Whether to return all scores too.
  double least = 0;           // That a leader's score must exceed.
};

// A list for each vector v: an upper bound on |x'v|, tight to the panel's rounding, over the
// whitened standard deviation of x.
struct ProductQuery : Wanted {
  Matrix vectors;
  WhitenedVariance variance;
};

// The fall in a model's deviance if x joined its index, by one Gauss-Newton step:
//     (x'scores)² / (x²'squared_slopes * whitened variance of x - |projections'x|²).
struct TangentQuery : Wanted {
  Vector scores;
  Vector squared_slopes;
  Matrix projections;  // Takes x to the coordinates of its direction in the model's Jacobian.
  WhitenedVariance variance;
  bool as_measured = false;  // Whether to undo the winsorising of outliers.
};

// A list for each model, with residual r and standardised index z, that does not rely on its link:
//     ((x'r)² + (x'(rz))² + (h2(x)'r)²) / whitened variance of x.
struct QuadraticQuery : Wanted {
  Matrix residuals;
  Matrix residuals_by_index;
  WhitenedVariance variance;
};

// Three lists: the sum of squares that x explains given some other terms, what x² adds to that, and
// how many of the two are distinct from those terms.
struct ParabolaQuery : Wanted {
  Vector scores;       // The weighted residual of the other terms, which include a constant.
  Matrix projections;  // Their orthonormal basis, times the weights.
};

// The sum of squares that ten bins of x explain in a weighted residual.
struct BinQuery : Wanted {
  Vector residual;
  Vector weights = {};  // If they are not the block's own.
};

// Five lists: the four words of a sign sketch of x, then x'vector. All are zero for a column
// that is stored as calls or as non-zeros.
struct SketchQuery : Wanted {
  Vector vector;
};

// The leverage of the column's furthest row, as measured.
struct LeverageQuery : Wanted {};

// The fall in the residual sum of squares when x joins the selected columns' tensor basis.
struct TensorQuery : Wanted {
  Vector response;
  Matrix selected;
  Index degree = 1;
};

using Query = std::variant<ProductQuery, TangentQuery, QuadraticQuery, ParabolaQuery, BinQuery,
                           SketchQuery, LeverageQuery, TensorQuery>;

inline const Wanted& wanted(const Query& query) {
  return std::visit([](const Wanted& part) -> const Wanted& { return part; }, query);
}

struct Candidate {
  Index column;
  double score;

  // Best first; ties go to the lowest column.
  bool operator<(const Candidate& other) const {
    return score != other.score ? score > other.score : column < other.column;
  }
};

struct Ranking {
  std::vector<std::vector<Candidate>> leaders;  // For each list.
  Matrix scores;                                // Columns by lists, if asked for.
};

// Joins the rankings of consecutive blocks.
Ranking merge(const std::vector<Ranking>& parts, Index keep);

}  // namespace singleindex
