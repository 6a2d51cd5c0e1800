#pragma once

#include <memory>

#include "singleindex/base/types.hpp"

namespace singleindex {

// What a search selects, with its standardised values. The models that hold it share them.
struct Variable {
  Index column;
  std::shared_ptr<const Vector> values;
};

using Variables = std::vector<Variable>;

// The columns of a matrix that is standardised already.
inline Variables variables_of(const MatrixView& x) {
  Variables all;
  for (Index j = 0; j < x.cols(); ++j) all.push_back({j, std::make_shared<Vector>(x.col(j))});
  return all;
}

}  // namespace singleindex
