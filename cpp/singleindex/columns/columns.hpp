#pragma once

#include <cstdint>
#include <memory>

#include "singleindex/base/context.hpp"

namespace singleindex {

// A read-only view of the caller's matrix, restricted to some of its rows. It hides layout, type
// and storage; the memory must outlive it.
class Columns {
 public:
  virtual ~Columns() = default;

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }

  // Writes the listed columns, as doubles, into the columns of `out`. A gap is NaN.
  virtual void read(const Indices& columns, Eigen::Ref<Matrix> out) const = 0;
  // The same as a new matrix, with the positions checked.
  Matrix gather(const Indices& columns, const Context& context) const;

 protected:
  Columns(Index rows, Index cols) : rows_(rows), cols_(cols) {}

 private:
  Index rows_;
  Index cols_;
};

// Whether each label is this level. Gaps stay gaps.
void to_indicator(Index level, Eigen::Ref<Vector> labels);

// Here and below, `rows` is strictly ascending. Strides count elements. T is double, float,
// Eigen::half or an integer type.
template <class T>
std::shared_ptr<Columns> dense_columns(const T* data, Index stored_rows, Index cols,
                                       Index row_stride, Index col_stride, Indices rows);

std::shared_ptr<Columns> dense_columns(const Matrix& matrix);

// Compressed sparse columns. Repeated entries add up. I is int32_t or int64_t.
template <class I>
std::shared_ptr<Columns> sparse_columns(const double* values, const I* row_of, const I* starts,
                                        Index stored_rows, Index cols, Indices rows);

}  // namespace singleindex
