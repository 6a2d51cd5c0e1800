#pragma once

#include <unordered_map>

#include "singleindex/pass/source.hpp"

namespace singleindex {

// Standardised copies, in double precision, of the few columns that a search is working with.
class ColumnPool {
 public:
  explicit ColumnPool(const Source& source) : source_(source) {}

  // Makes these columns available, in one request to the source. Columns not listed may be
  // forgotten, so list all that will be read before the next call.
  void hold(Indices columns);

  const Vector& operator[](Index column) const { return held_.at(column); }
  Matrix matrix(const Indices& columns) const;

 private:
  const Source& source_;
  std::unordered_map<Index, Vector> held_;
};

}  // namespace singleindex
