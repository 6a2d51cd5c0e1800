#pragma once

#include "singleindex/columns/arranged.hpp"

// Values that stand for a gap, such as -999.
namespace singleindex {

// Whether files use this value so: a run of nines, the limit of an integer type, and the like.
bool is_customary_code(double value);

// Pairs of a column and one of its codes, by ascending column.
using CodesByColumn = std::vector<std::pair<Index, double>>;

struct CodeRules {
  std::vector<double> everywhere;
  CodesByColumn by_column;
  Indices exempt;   // Ascending.
  Vector response;  // If given, each column is searched for codes when it is first read.
};

// Reads codes as NaN. While it searches, threads must read different columns.
class CodedColumns final : public Columns {
 public:
  CodedColumns(SharedColumns values, CodeRules rules);

  void read(const Indices& columns, Eigen::Ref<Matrix> out) const override;
  bool compact() const override { return values_->compact(); }
  std::optional<Calls> calls(Index first, Index count, Bytes& buffer) const override;
  const Placement& placement() const override {
    return keeps_calls_ ? values_->placement() : Columns::placement();
  }
  bool append_nonzeros(Index column, std::vector<Entry>& out) const override;

  // Those that were given by column, or else those that the reads so far have found.
  CodesByColumn codes() const;
  // The columns so far whose codes, or lack of them, depend on the response.
  Indices suspects() const;

 private:
  enum class Search : char { kPending, kClear, kSuspect };

  bool is_exempt(Index column) const;
  bool is_pending(Index column) const {
    return !searches_.empty() && searches_[column] == Search::kPending;
  }
  // Calls use(code) for each that is known in the column.
  template <class Use>
  void each_code(Index column, Use use) const;
  void blank(Index column, Eigen::Ref<Vector> values) const;

  SharedColumns values_;
  CodeRules rules_;
  bool keeps_calls_;  // Whether 0, 1 and 2 are no codes.
  mutable std::vector<Search> searches_;
  mutable std::vector<std::vector<double>> found_;
};

}  // namespace singleindex
