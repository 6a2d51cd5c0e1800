#include "bindings.hpp"
#include "singleindex/controls/fixed_effects.hpp"
#include "singleindex/dependence/copies.hpp"
#include "singleindex/dependence/dependence.hpp"

namespace singleindex::bindings {

void bind_rows(py::module_& module) {
  py::classh<Dependence>(module, "Dependence", py::module_local());
  module.def("independent_rows", independent_rows);
  module.def(
      "clustered_rows", [](const Rows& labels) { return clustered_rows(listed(labels)); },
      "labels"_a);
  module.def("serial_rows", serial_rows);
  py::class_<Copies>(module, "Copies", py::module_local())
      .def_property_readonly("labels", [](const Copies& found) { return as_array(found.labels); })
      .def_readonly("in_response", &Copies::in_response);
  module.def("find_copies", find_copies, "x"_a, "y"_a, WithoutGil());
  module.def(
      "two_way_rows",
      [](const Rows& first, const Rows& second) {
        return two_way_rows(listed(first), listed(second));
      },
      "first"_a, "second"_a);
  module.def(
      "rows_in_periods", [](const Rows& periods) { return rows_in_periods(listed(periods)); },
      "periods"_a);

  module.def(
      "related_rows",
      [](const py::array_t<double, py::array::c_style>& whitener, Matrix axes, double base,
         double slope) {
        require(whitener.size() == axes.rows() * axes.rows(), "the axes must match the whitener");
        return related_rows(whitener.data(), std::move(axes), {base, slope});
      },
      "whitener"_a.noconvert(), "axes"_a, "base"_a, "slope"_a, py::keep_alive<0, 1>());

  py::classh<FixedEffects>(module, "FixedEffects", py::module_local())
      .def(py::init([](const std::vector<Rows>& factors, Index crossed_rank) {
             std::vector<FixedEffects::Labels> labels;
             for (const Rows& factor : factors)
               labels.emplace_back(factor.data(), factor.data() + factor.size());
             return FixedEffects(std::move(labels), crossed_rank);
           }),
           "factors"_a, "crossed_rank"_a);
  module.def(
      "demeaned",
      [](SharedEffects effects, Matrix columns, const Vector& weights) {
        require(columns.rows() == weights.size(), "there must be one weight for each row");
        const Eigen::ArrayXd root = weights.cwiseSqrt().cwiseMax(kExactFit);
        columns.array().colwise() *= root;
        Demeaning(effects, root).residualize(columns);
        columns.array().colwise() /= root;
        return columns;
      },
      "effects"_a.none(false), "columns"_a, "weights"_a, WithoutGil());
  module.def("within_shares", within_shares, "effects"_a.none(false), "values"_a, "weights"_a,
             WithoutGil());
}

}  // namespace singleindex::bindings
