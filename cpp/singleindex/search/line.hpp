#pragma once

#include "singleindex/model/refine.hpp"

// The linear fit, which a curve has to beat.

namespace singleindex {

// Ordinary least squares, or the generalised linear model. The family's prior is used only if the
// likelihood has no maximum.
Fit fit_line(const Problem& problem, const Variables& variables);

// Of the hypothesis that the link is a line, by robust t tests under Bonferroni's bound. Two are of
// fixed bends in the line's own index. The third is of `curve`, which has an index of its own.
double linearity_pvalue(const Fit& line, const Model& curve);

}  // namespace singleindex
