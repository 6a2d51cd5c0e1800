#include <pybind11/functional.h>

#include "bindings.hpp"
#include "singleindex/fit/refine.hpp"
#include "singleindex/penalized/path.hpp"

namespace singleindex::bindings {
namespace {

using Pair = std::pair<double, double>;

void bind_link(py::module_& module) {
  py::class_<Link>(module, "Link", py::module_local())
      .def(py::init([](double center, double scale, Pair joins, Pair held, Vector coefs) {
        require(coefs.size() > 0, "a link needs a coefficient");
        return Link{center, scale, {joins.first, joins.second}, {held.first, held.second}, coefs};
      }))
      .def_readonly("center", &Link::center)
      .def_readonly("scale", &Link::scale)
      .def_readonly("coefs", &Link::coefs)
      .def_property_readonly("joins",
                             [](const Link& g) { return Pair(g.joins.lower, g.joins.upper); })
      .def_property_readonly("held", [](const Link& g) { return Pair(g.held.lower, g.held.upper); })
      .def("evaluate", &Link::evaluate, WithoutGil())
      .def(
          "basis",
          [](const Link& link, const VectorView& z, int derivative) {
            Matrix terms(z.size(), link.coefs.size());
            link.basis(z, derivative, terms);
            return terms;
          },
          WithoutGil());
}

void bind_refine(py::module_& module) {
  py::class_<Problem>(module, "Problem", py::module_local())
      .def(py::init([](Vector y, Vector weights, Matrix controls, bool logistic, double rows) {
        const Loss loss{logistic ? Loss::Kind::kLogistic : Loss::Kind::kSquared};
        return Problem(y, weights, controls, loss, rows, interruptible());
      }));

  py::class_<RefinedFit>(module, "RefinedFit", py::module_local())
      .def_readonly("theta", &RefinedFit::theta)
      .def_readonly("link", &RefinedFit::link)
      .def_readonly("control_coefs", &RefinedFit::control_coefs)
      .def_readonly("z", &RefinedFit::z)
      .def_readonly("eta", &RefinedFit::eta)
      .def_readonly("converged", &RefinedFit::converged)
      .def_property_readonly("threshold", [](const RefinedFit& fit) { return fit.loss.threshold; });

  module.def(
      "refine",
      [](Problem problem, const MatrixView& x, const Vector& theta, std::pair<Index, Index> degrees,
         Index start_degree, Indices only_degrees, bool polynomial_tails, bool move_index,
         Pair huber, double tolerance) {
        problem.tolerance = tolerance;
        return refine(problem, x, theta,
                      {degrees.first, degrees.second, start_degree, only_degrees, polynomial_tails,
                       move_index, HuberRule{huber.first, huber.second}});
      },
      py::arg("problem"), py::arg("x"), py::arg("theta"), py::arg("degrees"),
      py::arg("start_degree") = 3, py::arg("only_degrees") = Indices(),
      py::arg("polynomial_tails") = false, py::arg("move_index") = true,
      py::arg("huber") = Pair(0, 0), py::arg("tolerance") = 1e-9, WithoutGil());
  module.def("with_degree", with_degree, WithoutGil());
}

void bind_path(py::module_& module) {
  py::enum_<PenaltyFamily::Kind>(module, "Penalty", py::module_local())
      .value("lasso", PenaltyFamily::Kind::kLasso)
      .value("scad", PenaltyFamily::Kind::kScad)
      .value("mcp", PenaltyFamily::Kind::kMcp);

  py::class_<PathPoint>(module, "PathPoint", py::module_local())
      .def_readonly("alpha", &PathPoint::alpha)
      .def_property_readonly("columns",
                             [](const PathPoint& point) {
                               return py::array_t<Index>(length(point.columns),
                                                         point.columns.data());
                             })
      .def_readonly("coefs", &PathPoint::coefs)
      .def_readonly("centers", &PathPoint::centers)
      .def_readonly("link", &PathPoint::link)
      .def_readonly("control_coefs", &PathPoint::control_coefs)
      .def_readonly("converged", &PathPoint::converged);

  module.def(
      "penalized_path",
      [](const BlockSource& source, const Problem& problem, PenaltyFamily::Kind penalty,
         double concavity, double l1_ratio, Vector factors, bool standardize, Vector alphas,
         bool relative, double tolerance, Index degree,
         const std::function<bool(const PathPoint&)>& is_enough) {
        const PenaltyFamily family{penalty, concavity, l1_ratio, factors, standardize};
        return penalized_path(source, problem, {family, alphas, relative, tolerance, degree},
                              is_enough);
      },
      py::arg("source"), py::arg("problem"), py::arg("penalty"), py::arg("concavity"),
      py::arg("l1_ratio"), py::arg("factors"), py::arg("standardize"), py::arg("alphas"),
      py::arg("relative"), py::arg("tolerance"), py::arg("degree"), py::arg("is_enough"),
      WithoutGil());
}

}  // namespace

void bind_fits(py::module_& module) {
  bind_link(module);
  bind_refine(module);
  bind_path(module);
}

}  // namespace singleindex::bindings
