#pragma once

#include "singleindex/model/model.hpp"
#include "singleindex/pass/source.hpp"

namespace singleindex {

// Passes skip the categories that have more than two levels. This ranks those instead, from sums
// over their levels, so that only the promising ones are ever written out as indicators.
class CategoryScan {
 public:
  explicit CategoryScan(const Source& source) : source_(source) {}

  // The best to add to this model.
  Indices leaders(const Problem& problem, const Model& model);

 private:
  const Source& source_;
  Indices columns_;
  Eigen::MatrixXi labels_;  // Gaps count as a last level.
};

}  // namespace singleindex
