#pragma once

#include "singleindex/model/linearization.hpp"
#include "singleindex/search/options.hpp"

namespace singleindex {

// Compares and simplifies models with several indices, under the criterion
//     -2 log-likelihood + penalty * (variables + (indices - 1) / 2) + log n * other parameters.
class Structures {
 public:
  // The `established` columns have passed the entry test, perhaps on ranks, and pay half.
  Structures(const Problem& problem, const SearchOptions& options, Indices established,
             Index fewest_indices);

  double parameter_penalty() const { return bic_; }
  // Infinite if two indices are nearly equal, as their links would then cancel each other.
  double criterion(const Model& model) const;

  // Drops indices, and variables from them, while that lowers the criterion.
  Model pruned(Model model) const;

 private:
  bool improves(Model& model, Model smaller) const;
  bool drop_index(Model& model) const;
  bool merge_lines(Model& model) const;

  const Problem& problem_;
  const SearchOptions& options_;
  Indices established_;
  Index fewest_;
  double bic_;
};

// Starts for one more index on the model's own variables: each alone, and the two directions in
// which the residuals bend most (principal Hessian directions), which products of variables leave.
std::vector<Term> starts_within(const Problem& problem, const Model& model, const Shape& shape);

}  // namespace singleindex
