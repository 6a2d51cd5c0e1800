#pragma once

#include <optional>

#include "singleindex/base/types.hpp"

namespace singleindex {

// C(variables + degree, degree): the terms of total degree at most `degree`, constant included.
// Empty when that does not fit an Index.
std::optional<Index> count_terms(Index variables, Index degree);

// A term as its variables in ascending order, each repeated by its power: x0² x3 is {0, 0, 3}.
using Monomial = Indices;

// Steps to the next term: by degree, then in descending order of powers (1, x0, x1, x0², x0 x1,
// x1², ...). The paper's Definition 2.1 says ascending, but its (2.9) and (2.10) need this order.
void advance(Monomial& term, Index variables);

using Powers = Eigen::Matrix<int, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

// One row of powers for each term, in that order.
Powers term_powers(Index variables, Index degree);

}  // namespace singleindex
