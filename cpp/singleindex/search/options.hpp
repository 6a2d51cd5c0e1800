#pragma once

#include <set>
#include <string>

#include "singleindex/base/types.hpp"

namespace singleindex {

// What the index search and the tensor screen have in common.
struct ScreenOptions {
  // In units of chi-squared: what the criterion charges for a variable, and the critical value of
  // the entry test.
  double penalty = 0;
  Index patience = 3;  // Steps past the criterion's minimum.
  Index max_features = 0;
  Indices include;  // Selected from the start and never dropped.
};

struct SearchOptions : ScreenOptions {
  Index highest_degree = 12;  // That the rows can bear.
  Index fixed_degree = 0;     // If positive, the only degree that proposals have.
  bool ranks = true;          // Whether to propose on the normal scores of y, or on y itself.
  // The names of proposers and safeguards to leave out.
  std::set<std::string> without;

  bool uses(const std::string& name) const { return without.count(name) == 0; }
};

struct Step {
  Index column;  // -1 for the model that the search starts from.
  bool added;    // Or dropped.
  double deviance;
  Index parameters;
  double criterion;
};

enum class SearchStop {
  kExhausted,    // No candidate that was proposed passes.
  kDecisive,     // Likewise, and the fit is so good that not every proposer was needed.
  kMaxFeatures,  // A limit on the model's size, while a candidate still passed.
  kWorkBudget,   // A proposer that might have helped was too dear.
};

struct ScreenResult {
  Indices support;  // In order of entry.
  std::vector<Step> path;
  SearchStop stop = SearchStop::kExhausted;
};

// Columns that differ only in units score alike up to rounding; the lowest of them must win.
inline constexpr double kTie = 1e-7;
// A column with less than this share of its square outside a model is a copy of what that holds.
inline constexpr double kDistinct = 1e-10;

}  // namespace singleindex
