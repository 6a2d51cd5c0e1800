#pragma once

#include "singleindex/columns/panel.hpp"

// Any columns, in 16-bit integers.
//
// A vector is scaled to Euclidean norm 32767 and rounded. Then every entry fits 16 bits and, by
// Cauchy-Schwarz, every dot product and partial sum fits 32. A pass reads a quarter of the bytes
// and does four times the multiplications per instruction, and integer sums are exact, so they
// are the same on every processor and in every order.

namespace singleindex {

// Rounding adds up to sqrt(rows) / 2 to a norm; this many rows keep products within 32 bits.
inline constexpr Index kMaxRows = 100'000'000;

// Columns are padded with zeros to whole vector registers.
inline Index padded_rows(Index rows) { return (rows + 15) / 16 * 16; }

// `values` are as they were read, and are overwritten. `room` is for the padded columns.
std::unique_ptr<Panel> coarse_panel(const Measures& known, Eigen::Ref<Matrix> values,
                                    std::int16_t* room);

// A growing list of columns, for many rough products.
class CoarseColumns {
 public:
  void append(const MatrixView& columns);
  // The vectors are padded with zeros.
  Eigen::MatrixXf products(const Eigen::MatrixXf& vectors) const;

 private:
  std::vector<std::int16_t, Eigen::aligned_allocator<std::int16_t>> cells_;
  std::vector<float> units_;
};

}  // namespace singleindex
