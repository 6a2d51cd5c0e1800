#pragma once

#include "singleindex/model/refine.hpp"
#include "singleindex/pass/source.hpp"

// How well other columns would do in a fit, on the scale of chi-squared.
namespace singleindex {

struct Rivalry {
  Index variable;                 // As the fit numbers it.
  std::vector<Candidate> rivals;  // Columns of the source, with the size of their correlation.
  bool logarithm = false;         // Whether they enter through theirs, as the variable does.
};

struct Replacements {
  double evidence;  // For the variable itself.
  Indices columns;  // The rivals that come anywhere near it,
  Vector losses;    // how much worse each fits in its place,
  Vector gains;     // and what it would add beside it.
};

std::vector<Replacements> replacements(const Source& source, const Fit& fit,
                                       const std::vector<Rivalry>& rivalries);

// What each of these columns would gain by joining the first index.
Vector further_gains(const Source& source, const Fit& fit, const Indices& columns);

}  // namespace singleindex
