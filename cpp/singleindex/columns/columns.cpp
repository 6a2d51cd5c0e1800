#include "singleindex/columns/columns.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>

#include "singleindex/base/simd.hpp"

namespace singleindex {
namespace {

void prefetch_all(const void* start, Index bytes) {
  for (Index at = 0; at < bytes; at += 64) prefetch(start, at);
}

template <class T>
class DenseColumns final : public Columns {
 public:
  DenseColumns(const T* data, Index stored_rows, Index cols, Index row_stride, Index col_stride,
               Indices rows)
      : Columns(length(rows), cols),
        rows_(std::move(rows)),
        data_(data),
        row_stride_(row_stride),
        col_stride_(col_stride),
        contiguous_(row_stride == 1 && this->rows() == stored_rows) {
    require_ascending(rows_, stored_rows);
  }

  void read(const Indices& columns, Eigen::Ref<Matrix> out) const override {
    if (contiguous_) {
      for (Index j = 0; j < length(columns); ++j) {
        std::copy_n(data_ + columns[j] * col_stride_, rows(), out.col(j).data());
      }
    } else if (std::abs(row_stride_) <= std::abs(col_stride_)) {
      for (Index j = 0; j < length(columns); ++j) {
        for (Index i = 0; i < rows(); ++i) out(i, j) = row(i)[columns[j] * col_stride_];
      }
    } else {
      transpose(columns, out);
    }
  }

  bool compact() const override { return sizeof(T) == 1; }

  std::optional<Calls> calls(Index first, Index count, Bytes& buffer) const override {
    if (!compact()) return {};
    const auto bytes = [&](Index i) {
      return reinterpret_cast<const std::uint8_t*>(row(i) + first * col_stride_);
    };
    const Index stride = reserve_calls(rows(), count, buffer);
    BytePacker packer;
    if (col_stride_ == 1 && !contiguous_) {
      for (Index i = 0; i < rows() && packer.fits(); i += 4) {
        const std::uint8_t* four[4];
        for (Index k = 0; k < 4; ++k) {
          four[k] = bytes(std::min(i + k, rows() - 1));
          prefetch_all(bytes(std::min(i + k + kAhead, rows() - 1)), count);
        }
        packer.pack_rows(four, count, buffer.data() + i / 4, stride);
      }
    } else {
      Bytes own(contiguous_ ? 0 : rows());
      for (Index j = 0; j < count && packer.fits(); ++j) {
        for (Index i = 0; i < length(own); ++i) own[i] = bytes(i)[j * col_stride_];
        packer.pack_column(contiguous_ ? bytes(0) + j * col_stride_ : own.data(), rows(),
                           buffer.data() + j * stride);
      }
    }
    if (!packer.fits()) return {};
    const auto other = packer.other();
    return Calls{buffer.data(), stride, other ? static_cast<double>(static_cast<T>(*other)) : kGap};
  }

 private:
  // Rows lie pages apart, so the processor does not foresee them.
  static constexpr Index kAhead = 16;
  static constexpr Index kBand = 8;
  static constexpr Index kTile = 4;

  const T* row(Index i) const { return data_ + rows_[i] * row_stride_; }

  // Moves a band of rows at a time, so that each write fills a cache line. Neighbouring columns
  // go as small square tiles, which turn over in registers.
  void transpose(const Indices& columns, Eigen::Ref<Matrix> out) const {
    const Index count = length(columns), stride = out.outerStride();
    const auto is_gap = [](Index left, Index right) { return right != left + 1; };
    const bool neighbours = col_stride_ == 1 && std::adjacent_find(columns.begin(), columns.end(),
                                                                   is_gap) == columns.end();
    const Index tiled = neighbours ? count / kTile * kTile : 0;
    Index i = 0;
    for (; i + kBand <= rows(); i += kBand) {
      const T* band[kBand];
      for (Index k = 0; k < kBand; ++k) band[k] = row(i + k);
      for (Index k = i + kAhead; neighbours && k < std::min(i + kAhead + kBand, rows()); ++k) {
        prefetch_all(row(k) + columns[0], (count + 1) * sizeof(T));
      }
      double* target = out.data() + i;
      for (Index j = 0; j < tiled; j += kTile, target += kTile * stride) {
        const Index offset = columns[j];
        for (Index first = 0; first < kBand; first += kTile) {
          Eigen::Matrix4d tile;
          for (Index k = 0; k < kTile; ++k) {
            tile.col(k) =
                Eigen::Matrix<T, kTile, 1>::Map(band[first + k] + offset).template cast<double>();
          }
          tile.transposeInPlace();
          for (Index k = 0; k < kTile; ++k)
            Eigen::Vector4d::Map(target + k * stride + first) = tile.col(k);
        }
      }
      for (Index j = tiled; j < count; ++j, target += stride) {
        const Index offset = columns[j] * col_stride_;
        for (Index k = 0; k < kBand; ++k) target[k] = band[k][offset];
      }
    }
    for (; i < rows(); ++i) {
      for (Index j = 0; j < count; ++j) out(i, j) = row(i)[columns[j] * col_stride_];
    }
  }

  Indices rows_;
  const T* data_;
  Index row_stride_;
  Index col_stride_;
  bool contiguous_;
};

}  // namespace

void require_ascending(const Indices& rows, Index stored_rows) {
  require(!rows.empty() && rows.front() >= 0 && rows.back() < stored_rows &&
              std::adjacent_find(rows.begin(), rows.end(), std::greater_equal<>()) == rows.end(),
          "rows must be ascending positions in the matrix");
}

const Placement& Columns::placement() const {
  std::call_once(placed_, [this] { in_order_.emplace(rows_); });
  return *in_order_;
}

void to_indicator(Index level, Eigen::Ref<Vector> labels) {
  for (double& label : labels) label = label == label ? label == level : label;
}

Matrix Columns::gather(const Indices& columns, const Context& context) const {
  for (const Index column : columns) require(column >= 0 && column < cols(), "no such column");
  constexpr Index kGroup = 8;
  Matrix out(rows(), length(columns));
  context.for_each((out.cols() + kGroup - 1) / kGroup, 8 * kGroup * rows(), [&](Index group, int) {
    const Index first = group * kGroup, count = std::min(kGroup, out.cols() - first);
    const Indices wanted(columns.begin() + first, columns.begin() + first + count);
    read(wanted, out.middleCols(first, count));
  });
  return out;
}

template <class T>
std::shared_ptr<Columns> dense_columns(const T* data, Index stored_rows, Index cols,
                                       Index row_stride, Index col_stride, Indices rows) {
  return std::make_shared<DenseColumns<T>>(data, stored_rows, cols, row_stride, col_stride,
                                           std::move(rows));
}

std::shared_ptr<Columns> dense_columns(const Matrix& matrix) {
  Indices rows(matrix.rows());
  std::iota(rows.begin(), rows.end(), 0);
  return dense_columns(matrix.data(), matrix.rows(), matrix.cols(), 1, matrix.rows(), rows);
}

using View = std::shared_ptr<Columns>;
using std::int32_t, std::int64_t;
template View dense_columns(const double*, Index, Index, Index, Index, Indices);
template View dense_columns(const float*, Index, Index, Index, Index, Indices);
template View dense_columns(const std::int8_t*, Index, Index, Index, Index, Indices);
template View dense_columns(const std::uint8_t*, Index, Index, Index, Index, Indices);
template View dense_columns(const std::int16_t*, Index, Index, Index, Index, Indices);
template View dense_columns(const std::uint16_t*, Index, Index, Index, Index, Indices);
template View dense_columns(const std::uint32_t*, Index, Index, Index, Index, Indices);
template View dense_columns(const std::uint64_t*, Index, Index, Index, Index, Indices);
template View dense_columns(const Eigen::half*, Index, Index, Index, Index, Indices);
template View dense_columns(const int32_t*, Index, Index, Index, Index, Indices);
template View dense_columns(const int64_t*, Index, Index, Index, Index, Indices);

}  // namespace singleindex
