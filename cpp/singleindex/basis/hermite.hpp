#pragma once

#include "singleindex/base/context.hpp"
#include "singleindex/base/types.hpp"

namespace singleindex {

// Fills column k of `out` with h_k(x) = He_k(x) / sqrt(k!), by the normalised recurrence
// sqrt(k) h_k = x h_{k-1} - sqrt(k-1) h_{k-2}, which never forms a factorial.
void hermite(const VectorView& x, Eigen::Ref<Matrix> out);

// The tensor basis prod_j h_{p_j}(x_j), one column for each term of multi_index.hpp. With
// `weighted`, row i is multiplied by exp(-|x_i|² / 4).
void tensor_hermite(const MatrixView& x, Index degree, bool weighted, const Context& context,
                    Eigen::Ref<Matrix> out);

}  // namespace singleindex
