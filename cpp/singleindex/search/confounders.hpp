#pragma once

#include "singleindex/model/refine.hpp"
#include "singleindex/pass/source.hpp"

namespace singleindex {

struct Confounders {
  Indices columns;  // Ascending.
  Indices dense;    // The controls that no few columns explain. Theirs are not among `columns`.
};

// The second half of double selection (Belloni, Chernozhukov and Hansen): the columns that predict
// a control, given the other controls and the fit's variables. Such a column biases the control's
// coefficient even if its effect on y is too weak to be selected.
//
// Each control has a linear forward selection of its own, and all share their passes. A column
// enters when its robust t exceeds the critical value, on the scale of chi-squared.
Confounders find_confounders(const Source& source, const Fit& fit, double critical_value,
                             Index most_columns);

}  // namespace singleindex
