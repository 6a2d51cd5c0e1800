#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "singleindex/base/types.hpp"

// Columns of 0, 1, 2 and gaps at two bits a cell, as a PLINK file holds genotype calls.
namespace singleindex {

using Bytes = std::vector<std::uint8_t, Eigen::aligned_allocator<std::uint8_t>>;

// What the codes 0 to 3 stand for. The first row of a byte is in its lowest bits.
inline constexpr std::array<double, 4> kCallValues{2, kGap, 1, 0};
// Kernels read this many bytes at once, and so up to as many past a column's end.
inline constexpr Index kCallChunk = 32;

struct Calls {
  const std::uint8_t* column(Index j) const { return data + j * stride; }

  const std::uint8_t* data;
  Index stride;
  double gap = kGap;   // The value that the gaps' code stands for.
  bool copied = true;  // Or they lie in the caller's own memory.
};

// Where a view's rows lie among those of its calls.
struct Placement {
  explicit Placement(Index rows) : Placement(rows, {}) {}
  // No positions mean all rows, in order.
  Placement(Index stored_rows, Indices positions);

  Index operator[](Index row) const { return places.empty() ? row : places[row]; }
  // How many of the view's rows have each code.
  std::array<Index, 4> count(const std::uint8_t* column) const;

  Index stored;
  Indices places;
  Index used = 0;                   // Distinct rows.
  std::vector<std::uint64_t> mask;  // Has the low bit of each of those.
};

// Makes room for so many columns, and returns their stride.
Index reserve_calls(Index rows, Index count, Bytes& buffer);

// Packs bytes, and keeps track of the values beyond 0, 1 and 2, of which there may be one.
class BytePacker {
 public:
  void pack_column(const std::uint8_t* values, Index rows, std::uint8_t* out);
  // Packs four rows of `count` neighbouring columns.
  void pack_rows(const std::uint8_t* const* rows, Index count, std::uint8_t* out, Index stride);

  bool fits() const { return highest_ <= 2 || lowest_ + 3 == highest_; }
  std::optional<std::uint8_t> other() const {
    return highest_ > 2 ? std::optional(highest_) : std::nullopt;
  }

 private:
  // Writes a code to each byte of codes_.
  void encode(const std::uint8_t* values, Index count);

  Bytes codes_, packed_;
  std::uint8_t highest_ = 0, lowest_ = 255;  // The second is of value - 3, which wraps around.
};

// If these hold nothing but 0, 1, 2 and NaN.
std::optional<Calls> pack_calls(const MatrixView& values, Bytes& buffer);

}  // namespace singleindex
