#pragma once

#include <cstdint>
#include <memory>
#include <mutex>

#include "singleindex/base/context.hpp"
#include "singleindex/columns/calls.hpp"

namespace singleindex {

struct Entry {
  Index row;
  double value;
};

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

  // Storage that is smaller than doubles can offer itself to passes in one of two ways.
  virtual bool compact() const { return false; }
  // These columns as calls, which may lie in `buffer`, if they are such.
  virtual std::optional<Calls> calls(Index /*first*/, Index /*count*/, Bytes& /*buffer*/) const {
    return {};
  }
  virtual const Placement& placement() const;
  // Appends a column's entries by ascending row. Returns whether it is stored so.
  virtual bool append_nonzeros(Index /*column*/, std::vector<Entry>& /*out*/) const {
    return false;
  }

 protected:
  Columns(Index rows, Index cols) : rows_(rows), cols_(cols) {}

 private:
  Index rows_;
  Index cols_;
  mutable std::once_flag placed_;
  mutable std::optional<Placement> in_order_;
};

void require_ascending(const Indices& rows, Index stored_rows);

// Whether each label is this level. Gaps stay gaps.
void to_indicator(Index level, Eigen::Ref<Vector> labels);

// `rows` is strictly ascending. Strides count elements. T is double, float,
// Eigen::half or an integer type.
template <class T>
std::shared_ptr<Columns> dense_columns(const T* data, Index stored_rows, Index cols,
                                       Index row_stride, Index col_stride, Indices rows);

std::shared_ptr<Columns> dense_columns(const Matrix& matrix);

}  // namespace singleindex
