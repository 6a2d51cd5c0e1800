#include "singleindex/pass/pool.hpp"

#include <algorithm>

namespace singleindex {
namespace {

constexpr Index kSpareCells = Index{1} << 21;

}  // namespace

void ColumnPool::hold(Indices columns) {
  columns = sorted(std::move(columns));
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
    const Scaling scaling = source_.options().scaling(raw.col(j), source_.weights(), missing[j]);
    const auto read = [&](Outliers outliers) {
      auto values = std::make_shared<Vector>(raw.col(j));
      scaling.apply(*values, outliers);
      return values;
    };
    const auto winsorized = read(Outliers::kWinsorized);
    held_[missing[j]] = {winsorized,
                         scaling.winsorizes() ? read(Outliers::kAsMeasured) : winsorized};
  }
}

Variable ColumnPool::variable(Index column, Outliers outliers) const {
  const Readings& both = held_.at(column);
  return {column, outliers == Outliers::kWinsorized ? both.winsorized : both.measured};
}

Variables ColumnPool::variables(const Indices& columns, Outliers outliers) const {
  Variables all;
  for (const Index column : columns) all.push_back(variable(column, outliers));
  return all;
}

Matrix ColumnPool::matrix(const Indices& columns) const {
  Matrix out(source_.rows(), length(columns));
  for (Index j = 0; j < out.cols(); ++j) out.col(j) = (*this)[columns[j]];
  return out;
}

}  // namespace singleindex
