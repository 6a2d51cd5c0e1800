#include "singleindex/basis/multi_index.hpp"

#include <algorithm>
#include <numeric>

namespace singleindex {

std::optional<Index> count_terms(Index variables, Index degree) {
  require(variables >= 0 && degree >= 0, "variables and degree must not be negative");
  constexpr Index kLargest = std::numeric_limits<Index>::max();
  const Index steps = std::min(variables, degree);
  const Index base = std::max(variables, degree);
  if (base > kLargest - steps) return std::nullopt;
  Index count = 1;
  for (Index k = 1; k <= steps; ++k) {
    // Dividing first keeps every intermediate at or below the result.
    const Index shared = std::gcd(count, k);
    const Index factor = (base + k) / (k / shared);
    if (count / shared > kLargest / factor) return std::nullopt;
    count = count / shared * factor;
  }
  return count;
}

void advance(Monomial& term, Index variables) {
  const auto at_last = std::find(term.begin(), term.end(), variables - 1);
  if (at_last == term.begin()) {
    term.assign(term.size() + 1, 0);
  } else {
    std::fill(at_last - 1, term.end(), Index{at_last[-1] + 1});
  }
}

Powers term_powers(Index variables, Index degree) {
  const std::optional<Index> count = count_terms(variables, degree);
  require(count.has_value(), "the basis has too many terms to count");
  Powers powers = Powers::Zero(*count, variables);
  Monomial term;
  for (Index row = 1; row < *count; ++row) {
    advance(term, variables);
    for (const Index variable : term) ++powers(row, variable);
  }
  return powers;
}

}  // namespace singleindex
