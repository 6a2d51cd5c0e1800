#include <pybind11/typing.h>

#include "record.hpp"
#include "singleindex/penalized/path.hpp"
#include "singleindex/penalized/smooth.hpp"

namespace singleindex::bindings {

void bind_paths(py::module_& module) {
  py::enum_<PenaltyFamily::Kind>(module, "PenaltyKind", py::module_local())
      .value("lasso", PenaltyFamily::Kind::kLasso)
      .value("scad", PenaltyFamily::Kind::kScad)
      .value("mcp", PenaltyFamily::Kind::kMcp);
  bind_record<PenaltyFamily>(
      module, "Penalty", Field{"kind", &PenaltyFamily::kind},
      Field{"concavity", &PenaltyFamily::concavity}, Field{"l1_ratio", &PenaltyFamily::l1_ratio},
      Field{"factors", &PenaltyFamily::factors}, Field{"standardize", &PenaltyFamily::standardize});
  bind_record<PathOptions>(
      module, "PathOptions", Field{"penalty", &PathOptions::penalty},
      Field{"alphas", &PathOptions::alphas}, Field{"relative", &PathOptions::relative},
      Field{"tolerance", &PathOptions::tolerance}, Field{"degree", &PathOptions::degree});

  py::class_<PathPoint>(module, "PathPoint", py::module_local())
      .def_readonly("alpha", &PathPoint::alpha)
      .def_property_readonly("columns",
                             [](const PathPoint& point) { return as_array(point.columns); })
      .def_readonly("coefs", &PathPoint::coefs)
      .def_readonly("centers", &PathPoint::centers)
      .def_readonly("link", &PathPoint::link)
      .def_readonly("control_coefs", &PathPoint::control_coefs)
      .def_readonly("effects", &PathPoint::effects)
      .def_readonly("converged", &PathPoint::converged);

  py::class_<SmoothFit>(module, "SmoothFit", py::module_local())
      .def(py::init([](const Problem& problem, const MatrixView& x, const Indices& widths,
                       const Matrix& filled) {
             require(x.rows() == problem.rows(), "there must be one response for each row");
             const ReleasedGil released;
             return SmoothFit(problem, variables_of(x, widths, filled));
           }),
           "problem"_a, "x"_a, "widths"_a, "filled"_a)
      .def("averaged", &SmoothFit::averaged, "weights"_a, WithoutGil());

  module.def(
      "penalized_path",
      [](const BlockSource& source, const Problem& problem, const PathOptions& options,
         const py::typing::Optional<py::typing::Callable<bool(PathPoint)>>& is_enough) {
        return penalized_path(source, problem, options, [&](const PathPoint& point) {
          bool enough = false;
          if (!is_enough.is_none()) with_gil([&] { enough = is_enough(point).cast<bool>(); });
          return enough;
        });
      },
      "source"_a, "problem"_a, "options"_a, "is_enough"_a = py::none(), WithoutGil());
}

}  // namespace singleindex::bindings
