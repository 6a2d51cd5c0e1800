#include "bindings.hpp"
#include "singleindex/fit/refine.hpp"
#include "singleindex/screen/index_search.hpp"
#include "singleindex/screen/tensor_screen.hpp"

namespace singleindex::bindings {

void bind_searches(py::module_& module) {
  py::class_<ScreenOptions>(module, "ScreenOptions", py::module_local())
      .def(py::init<double, double, Index, Index, Indices>(), py::arg("effective_rows"),
           py::arg("price"), py::arg("patience"), py::arg("max_features"), py::arg("include"));

  py::class_<ScreenResult>(module, "ScreenResult", py::module_local())
      .def_readonly("support", &ScreenResult::support)
      .def_readonly("capped", &ScreenResult::capped)
      .def_property_readonly("path", [](const ScreenResult& result) {
        py::list steps;
        for (const Step& step : result.path) {
          steps.append(py::make_tuple(step.column, step.added, step.deviance, step.parameters,
                                      step.criterion));
        }
        return steps;
      });

  py::class_<IndexSearchResult, ScreenResult>(module, "IndexSearchResult", py::module_local())
      .def_readonly("theta", &IndexSearchResult::theta)
      .def_readonly("degree", &IndexSearchResult::degree);

  py::class_<TensorScreenResult, ScreenResult>(module, "TensorScreenResult", py::module_local())
      .def_readonly("first_gains", &TensorScreenResult::first_gains);

  module.def("tensor_screen", tensor_screen, WithoutGil());
  module.def(
      "index_search",
      [](const Source& source, const Problem& problem, const Vector& second_response,
         const ScreenOptions& options, std::pair<Index, Index> degrees, bool thorough) {
        return index_search(source, problem, second_response,
                            {options, degrees.first, degrees.second, thorough});
      },
      WithoutGil());
  module.def(
      "best_additions",
      [](const Source& source, Problem problem, const Indices& support, const MatrixView& x,
         const RefinedFit& fit, Index count) {
        problem.loss = fit.loss;
        std::vector<std::tuple<Index, double, Vector>> moves;
        for (const Move& move : best_additions(source, problem, support, x, fit, count)) {
          moves.emplace_back(move.column, move.gain / problem.dispersion(fit.deviance), move.theta);
        }
        return moves;
      },
      WithoutGil());
}

}  // namespace singleindex::bindings
