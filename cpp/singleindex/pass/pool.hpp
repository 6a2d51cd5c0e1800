#pragma once

#include <unordered_map>

#include "singleindex/columns/variable.hpp"
#include "singleindex/pass/source.hpp"

namespace singleindex {

// Standardised copies, in double precision, of the few columns that a search is working with.
class ColumnPool {
 public:
  explicit ColumnPool(const Source& source) : source_(source) {}

  // Makes these columns available, in one request to the source. Columns not listed may be
  // forgotten, so list all that will be read before the next call.
  void hold(Indices columns);

  // As the source's passes read it. These two are not for categories.
  VectorView operator[](Index column) const { return held_.at(column).winsorized->col(0); }
  Matrix matrix(const Indices& columns) const;
  // Both readings have one scale, so a theta means the same in either.
  Variable variable(Index column, Outliers outliers) const;
  Variables variables(const Indices& columns, Outliers outliers) const;

 private:
  struct Readings {
    std::shared_ptr<const Matrix> winsorized, measured;
    std::shared_ptr<const Indices> gaps;
  };

  Readings read(Index column, const VectorView& raw) const;

  const Source& source_;
  std::unordered_map<Index, Readings> held_;
};

}  // namespace singleindex
