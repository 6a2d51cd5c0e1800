#pragma once

#include "singleindex/pass/source.hpp"
#include "singleindex/screen/screen.hpp"

namespace singleindex {

struct TensorScreenResult : ScreenResult {
  Vector first_gains;  // How far each column would lower the residual sum of squares at first.
};

// The paper's forward screen, (4.5) to (4.12): add the column whose block of tensor terms lowers
// the residual sum of squares most, until the criterion n log(RSS / n) + price * rank has risen
// `patience` times running. The support is the set at the criterion's minimum.
TensorScreenResult tensor_screen(const Source& source, const Vector& response, Index degree,
                                 const ScreenOptions& options);

}  // namespace singleindex
