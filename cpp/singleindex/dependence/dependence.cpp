#include "singleindex/dependence/dependence.hpp"

namespace singleindex {

SharedDependence independent_rows() {
  static const SharedDependence rows = std::make_shared<Dependence>();
  return rows;
}

}  // namespace singleindex
