#include "singleindex/pass/pool.hpp"

#include <algorithm>
#include <cmath>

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
    held_[missing[j]] = read(missing[j], raw.col(j));
  }
}

ColumnPool::Readings ColumnPool::read(Index column, const VectorView& raw) const {
  const BlockOptions& options = source_.options();
  const Scaling scaling = options.scaling(raw, source_.weights(), column);
  std::shared_ptr<Indices> gaps;
  if (scaling.gaps > 0) gaps = std::make_shared<Indices>();
  for (Index i = 0; gaps && i < raw.size(); ++i) {
    if (std::isnan(raw[i])) gaps->push_back(i);
  }
  if (const auto levels = options.levels.find(column); levels != options.levels.end()) {
    auto values = std::make_shared<Matrix>(raw.replicate(1, levels->second - 1));
    for (Index k = 0; k < values->cols(); ++k) {
      to_indicator(k + 1, values->col(k));
      find_scaling(values->col(k), source_.weights(), Outliers::kAsMeasured, column)
          .apply(values->col(k));
    }
    return {values, values, gaps};
  }
  const auto scaled = [&](Outliers outliers) {
    auto values = std::make_shared<Matrix>(raw);
    scaling.apply(values->col(0), outliers);
    return values;
  };
  const auto winsorized = scaled(Outliers::kWinsorized);
  return {winsorized, scaling.winsorizes() ? scaled(Outliers::kAsMeasured) : winsorized, gaps};
}

Variable ColumnPool::variable(Index column, Outliers outliers) const {
  const Readings& both = held_.at(column);
  return {column, outliers == Outliers::kWinsorized ? both.winsorized : both.measured, both.gaps};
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
