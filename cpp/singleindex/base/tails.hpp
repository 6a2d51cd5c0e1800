#pragma once

#include "singleindex/base/types.hpp"

// Statistics are compared as the value of chi-squared, on one degree of freedom, with their tail.
namespace singleindex {

// Of a squared t, by Wallace's (1959) approximation.
double from_t(double squared, double freedom);

// Of a chi-squared value on several degrees of freedom, and the reverse.
double on_one_freedom(double value, Index freedom);
double on_freedom(double value, Index freedom);

}  // namespace singleindex
