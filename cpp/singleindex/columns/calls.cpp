#include "singleindex/columns/calls.hpp"

#include <bitset>
#include <cstring>

namespace singleindex {

using std::uint32_t, std::uint64_t, std::uint8_t;

Placement::Placement(Index stored_rows, Indices positions)
    : stored(stored_rows), places(std::move(positions)), mask((stored + 31) / 32) {
  for (Index i = 0; i < (places.empty() ? stored : length(places)); ++i) {
    const Index place = (*this)[i];
    require(0 <= place && place < stored, "rows must be positions in the matrix");
    const uint64_t bit = uint64_t{1} << (2 * (place % 32));
    used += !(mask[place / 32] & bit);
    mask[place / 32] |= bit;
  }
}

std::array<Index, 4> Placement::count(const uint8_t* column) const {
  const auto ones = [](uint64_t bits) { return static_cast<Index>(std::bitset<64>(bits).count()); };
  Index lows = 0, highs = 0, both = 0;
  for (Index k = 0; k < length(mask); ++k) {
    uint64_t word;
    std::memcpy(&word, column + 8 * k, sizeof word);
    const uint64_t low = word & mask[k], high = (word >> 1) & mask[k];
    lows += ones(low);
    highs += ones(high);
    both += ones(low & high);
  }
  return {used - lows - highs + both, lows - both, highs - both, both};
}

Index reserve_calls(Index rows, Index count, Bytes& buffer) {
  const Index stride = (rows + 3) / 4;
  buffer.resize(stride * count + kCallChunk);
  return stride;
}

void BytePacker::encode(const uint8_t* values, Index count) {
  codes_.resize(count + 3);
  uint8_t *codes = codes_.data(), highest = highest_, lowest = lowest_;
  for (Index i = 0; i < count; ++i) {
    const uint8_t value = values[i];
    highest = std::max(highest, value);
    lowest = std::min(lowest, static_cast<uint8_t>(value - 3));
    codes[i] = static_cast<uint8_t>((value < 2 ? 2 : 0) + (value == 0) + (value > 2));
  }
  highest_ = highest;
  lowest_ = lowest;
}

void BytePacker::pack_column(const uint8_t* values, Index rows, uint8_t* out) {
  encode(values, rows);
  const uint8_t* codes = codes_.data();
  for (Index k = 0; k < (rows + 3) / 4; ++k) {
    uint32_t four;
    std::memcpy(&four, codes + 4 * k, sizeof four);
    // The product gathers the four codes in its top byte.
    out[k] = static_cast<uint8_t>(four * 0x01041040 >> 24);
  }
}

void BytePacker::pack_rows(const uint8_t* const* rows, Index count, uint8_t* out, Index stride) {
  packed_.assign(count, 0);
  uint8_t* packed = packed_.data();
  for (Index k = 3; k >= 0; --k) {
    encode(rows[k], count);
    const uint8_t* codes = codes_.data();
    for (Index j = 0; j < count; ++j) packed[j] = static_cast<uint8_t>(4 * packed[j] + codes[j]);
  }
  for (Index j = 0; j < count; ++j) out[j * stride] = packed[j];
}

std::optional<Calls> pack_calls(const MatrixView& values, Bytes& buffer) {
  const Index rows = values.rows();
  // Most columns are ruled out by their first value.
  const auto first = values.row(0).array();
  if (!(first == 0 || first == 1 || first == 2 || first.isNaN()).all()) return {};
  const Index stride = reserve_calls(rows, values.cols(), buffer);
  BytePacker packer;
  Bytes bytes(rows);
  for (Index j = 0; j < values.cols(); ++j) {
    const double* in = values.col(j).data();
    uint8_t* own = bytes.data();
    int misfits = 0;
    for (Index i = 0; i < rows; ++i) {
      const auto single = static_cast<float>(in[i]);
      const int code = (single == 1) + 2 * (single == 2) + 3 * (single != single);
      misfits |= (code < 3) & (code != in[i]);
      own[i] = static_cast<uint8_t>(code);
    }
    if (misfits) return {};
    packer.pack_column(own, rows, buffer.data() + j * stride);
  }
  return Calls{buffer.data(), stride};
}

}  // namespace singleindex
