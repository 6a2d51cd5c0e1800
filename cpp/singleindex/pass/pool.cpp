#include "singleindex/pass/pool.hpp"

#include <algorithm>

namespace singleindex {
namespace {

constexpr Index kSpareCells = Index{1} << 21;

}  // namespace

void ColumnPool::hold(Indices columns) {
  std::sort(columns.begin(), columns.end());
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  if ((length(held_) - length(columns)) * source_.rows() > kSpareCells) {
    for (auto at = held_.begin(); at != held_.end();) {
      const bool wanted = std::binary_search(columns.begin(), columns.end(), at->first);
      at = wanted ? std::next(at) : held_.erase(at);
    }
  }
  Indices missing;
  for (const Index column : columns) {
    if (held_.count(column) == 0) missing.push_back(column);
  }
  if (missing.empty()) return;
  const Matrix raw = source_.gather(missing);
  for (Index j = 0; j < raw.cols(); ++j) {
    source_.context().poll();
    Vector values = raw.col(j);
    source_.options().standardize(values, source_.weights(), missing[j]);
    held_.emplace(missing[j], std::move(values));
  }
}

Matrix ColumnPool::matrix(const Indices& columns) const {
  Matrix out(source_.rows(), length(columns));
  for (Index j = 0; j < out.cols(); ++j) out.col(j) = (*this)[columns[j]];
  return out;
}

}  // namespace singleindex
