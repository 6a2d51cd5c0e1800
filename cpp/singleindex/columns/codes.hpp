#pragma once

#include <map>
#include <mutex>

#include "singleindex/columns/arranged.hpp"

// Values that stand for a gap, such as -999.
namespace singleindex {

// Whether files use this value so: a run of nines, the limit of an integer type, and the like.
bool is_customary_code(double value);

// A code is an extreme value, isolated from the rest of its column, whose rows have ordinary
// responses. That also describes a rare allele's dosage. So one that repeats must be customary, or
// hide a slope that the other rows show. Zero is taken at its word, as in an interaction.
std::vector<double> find_codes(const VectorView& values, const Vector& response);

using CodesByColumn = std::map<Index, std::vector<double>>;

struct CodeRules {
  std::vector<double> everywhere;
  CodesByColumn by_column;
  Indices exempt;   // Ascending.
  Vector response;  // If given, each column is searched for codes when it is first read.
};

// Reads codes as NaN.
class CodedColumns final : public Columns {
 public:
  CodedColumns(SharedColumns values, CodeRules rules);

  void read(const Indices& columns, Eigen::Ref<Matrix> out) const override;

  // Those that were given by column, and those that the reads so far have found.
  CodesByColumn codes() const;

 private:
  SharedColumns values_;
  mutable CodeRules rules_;
  mutable std::vector<char> searched_;
  mutable std::mutex mutex_;
};

}  // namespace singleindex
