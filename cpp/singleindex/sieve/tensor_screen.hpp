#pragma once

#include "singleindex/model/problem.hpp"
#include "singleindex/pass/source.hpp"
#include "singleindex/search/options.hpp"

namespace singleindex {

struct TensorScreenOptions : ScreenOptions {
  Index degree = 2;
  // If positive, a step gains no more than its entry test exceeds this value by. The paper's
  // criterion assumes independent rows and noise that is about normal; the test does not.
  double critical_value = 0;
};

struct TensorScreenResult : ScreenResult {
  Vector first_gains;  // How far each column would lower the residual sum of squares at first.
};

// The paper's forward screen, (4.5) to (4.12): add the column whose block of tensor terms lowers
// the residual sum of squares most, until the criterion n log(RSS / n) + penalty * rank has risen
// `patience` times running. The support is the set at the criterion's minimum.
TensorScreenResult tensor_screen(const Source& source, const Problem& problem,
                                 const TensorScreenOptions& options);

}  // namespace singleindex
