#include "singleindex/dependence/dependence.hpp"

namespace singleindex {

SharedDependence independent_rows() {
  // Never destroyed, because a thread may still be fitting while the process exits.
  static const SharedDependence& rows = *new SharedDependence(std::make_shared<Dependence>());
  return rows;
}

}  // namespace singleindex
