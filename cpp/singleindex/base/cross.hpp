#pragma once

#include "singleindex/base/types.hpp"

namespace singleindex {

// A'B for tall, thin matrices. Every entry is summed in the same order wherever its columns
// stand, so duplicate columns tie exactly and no result depends on how columns are split up.
void cross(const MatrixView& a, const MatrixView& b, Eigen::Ref<Matrix> out);
Matrix cross(const MatrixView& a, const MatrixView& b);

// The same, with each entry of A raised to a positive power. All arithmetic is in double precision.
void cross_power(const SingleView& a, Index power, const MatrixView& b, Eigen::Ref<Matrix> out);
// In single precision, which is twice as fast.
void cross_power_single(const SingleView& a, Index power, const SingleView& b,
                        Eigen::Ref<Matrix> out);

// A'A, at half the cost.
Matrix gram(const MatrixView& a);
// A' diag(weights) A, without a copy of A.
using StridedView = Eigen::Ref<const Matrix, 0, Eigen::Stride<Eigen::Dynamic, Eigen::Dynamic>>;
Matrix gram(const StridedView& a, const Vector& weights);

}  // namespace singleindex
