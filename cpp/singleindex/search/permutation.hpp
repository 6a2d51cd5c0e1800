#pragma once

#include "singleindex/base/types.hpp"

namespace singleindex {

// How extreme a'b is among all pairings of the entries of a with those of b. The answer is the
// chi-squared value, on one degree of freedom, whose tail is the two-sided p-value.
//
// It is Skovgaard's double saddlepoint approximation, on the table of counts that crosses the
// levels of a with the levels of b, given both margins. Unlike the normal approximation it stays
// close under skew, ties, rare values and outliers.
double permutation_statistic(const Vector& a, const Vector& b);

}  // namespace singleindex
