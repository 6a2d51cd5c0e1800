#include "singleindex/columns/columns.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>

namespace singleindex {
namespace {

Indices checked(Indices rows, Index stored_rows) {
  require(!rows.empty() && rows.front() >= 0 && rows.back() < stored_rows &&
              std::adjacent_find(rows.begin(), rows.end(), std::greater_equal<>()) == rows.end(),
          "rows must be ascending positions in the matrix");
  return rows;
}

template <class T>
class DenseColumns final : public Columns {
 public:
  DenseColumns(const T* data, Index stored_rows, Index cols, Index row_stride, Index col_stride,
               Indices rows)
      : Columns(length(rows), cols),
        rows_(checked(std::move(rows), stored_rows)),
        data_(data),
        row_stride_(row_stride),
        col_stride_(col_stride),
        contiguous_(row_stride == 1 && this->rows() == stored_rows) {}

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

 private:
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

template <class I>
class SparseColumns final : public Columns {
 public:
  SparseColumns(const double* values, const I* row_of, const I* starts, Index stored_rows,
                Index cols, Indices rows)
      : Columns(length(rows), cols),
        rows_(checked(std::move(rows), stored_rows)),
        values_(values),
        row_of_(row_of),
        starts_(starts),
        position_(stored_rows, -1) {
    for (Index i = 0; i < this->rows(); ++i) position_[rows_[i]] = i;
  }

  void read(const Indices& columns, Eigen::Ref<Matrix> out) const override {
    for (Index j = 0; j < length(columns); ++j) {
      std::fill_n(out.col(j).data(), rows(), 0.0);
      for (I k = starts_[columns[j]]; k < starts_[columns[j] + 1]; ++k) {
        const Index i = position_.at(row_of_[k]);
        if (i >= 0) out(i, j) += values_[k];
      }
    }
  }

 private:
  Indices rows_;
  const double* values_;
  const I* row_of_;
  const I* starts_;
  Indices position_;
};

}  // namespace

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

template <class I>
std::shared_ptr<Columns> sparse_columns(const double* values, const I* row_of, const I* starts,
                                        Index stored_rows, Index cols, Indices rows) {
  return std::make_shared<SparseColumns<I>>(values, row_of, starts, stored_rows, cols,
                                            std::move(rows));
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
template View sparse_columns(const double*, const int32_t*, const int32_t*, Index, Index, Indices);
template View sparse_columns(const double*, const int64_t*, const int64_t*, Index, Index, Indices);

}  // namespace singleindex
