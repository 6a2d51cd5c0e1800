#pragma once

#include <cstdint>

#include "singleindex/base/types.hpp"

// Passes rank columns in 16-bit integers; double precision then decides among the leaders.
//
// A vector is scaled to Euclidean norm 32767 and rounded. Then every entry fits 16 bits and, by
// Cauchy-Schwarz, every dot product and partial sum fits 32. A pass reads a quarter of the bytes
// and does four times the multiplications per instruction, and integer sums are exact, so they
// are the same on every processor and in every order.

namespace singleindex {

using CoarseMatrix = Eigen::Matrix<std::int16_t, Eigen::Dynamic, Eigen::Dynamic>;
using CoarseView = Eigen::Ref<const CoarseMatrix>;

// Rounding adds up to sqrt(rows) / 2 to a norm; this many rows keep products within 32 bits.
inline constexpr Index kMaxRows = 100'000'000;

// Columns are padded with zeros to whole vector registers.
inline Index padded_rows(Index rows) { return (rows + 15) / 16 * 16; }

// Writes padded_rows(values.size()) integers and returns the value of one unit.
double coarsen(const VectorView& values, std::int16_t* out);

struct CoarseVectors {
  explicit CoarseVectors(const MatrixView& vectors);

  CoarseMatrix values;
  Vector units;
};

// The squares of a coarse column whose largest size is at most `peak` units. Returns how many
// squared units make one unit of the result.
double coarse_squares(const std::int16_t* column, Index rows, double peak, std::int16_t* out);

// out(j, k) = column j of `columns`, in units of `units[j]`, times vector k.
void coarse_cross(const CoarseView& columns, const VectorView& units, const CoarseVectors& vectors,
                  Eigen::Ref<Matrix> out);

// A bound on the error of such a product, as a share of the product of the two norms.
double coarse_error(Index rows);

// The Euclidean norm that one unit stands for.
inline constexpr double kCoarseNorm = 32767;

}  // namespace singleindex
