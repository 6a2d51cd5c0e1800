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

  Index rows() const { return length(rows_); }
  Index cols() const { return cols_; }

  // Writes the listed columns, as doubles, into the columns of `out`.
  virtual void read(const Indices& columns, Eigen::Ref<Matrix> out) const = 0;
  // The same as a new matrix, with the positions checked.
  Matrix gather(const Indices& columns, const Context& context) const;

 protected:
  // `rows` is strictly ascending.
  Columns(Indices rows, Index stored_rows, Index cols);

  Indices rows_;
  Index cols_;
};

// Strides count elements. T is double, float, Eigen::half or an integer type.
template <class T>
std::shared_ptr<Columns> dense_columns(const T* data, Index stored_rows, Index cols,
                                       Index row_stride, Index col_stride, Indices rows);

std::shared_ptr<Columns> dense_columns(const Matrix& matrix);

// Compressed sparse columns. Repeated entries add up. I is int32_t or int64_t.
template <class I>
std::shared_ptr<Columns> sparse_columns(const double* values, const I* row_of, const I* starts,
                                        Index stored_rows, Index cols, Indices rows);

}  // namespace singleindex
