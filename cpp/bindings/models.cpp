#include "record.hpp"
#include "singleindex/family/risk_sets.hpp"
#include "singleindex/model/ends.hpp"
#include "singleindex/model/fill.hpp"
#include "singleindex/model/linearization.hpp"
#include "singleindex/model/refine.hpp"

namespace singleindex::bindings {
namespace {

using Pair = std::pair<double, double>;

void bind_link(py::module_& module) {
  py::class_<Link>(module, "Link", py::module_local())
      .def(py::init(
               [](double center, double scale, Pair joins, Pair held, Vector coefs, Vector knots) {
                 require(knots.size() == 0 ? coefs.size() > 0 : coefs.size() == knots.size() + 2,
                         "the link has the wrong number of coefficients");
                 return Link{center, scale, {joins.first, joins.second}, {held.first, held.second},
                             coefs,  knots};
               }),
           "center"_a, "scale"_a, "joins"_a, "held"_a, "coefs"_a, "knots"_a)
      .def_readonly("knots", &Link::knots)
      .def_readonly("center", &Link::center)
      .def_readonly("scale", &Link::scale)
      .def_readonly("coefs", &Link::coefs)
      .def_property_readonly("joins",
                             [](const Link& g) { return Pair(g.joins.lower, g.joins.upper); })
      .def_property_readonly("held", [](const Link& g) { return Pair(g.held.lower, g.held.upper); })
      .def("evaluate", &Link::evaluate, "z"_a, "derivative"_a = 0, WithoutGil())
      .def(
          "basis",
          [](const Link& link, const VectorView& z, int derivative) {
            Matrix terms(z.size(), link.coefs.size());
            link.basis(z, derivative, terms);
            return terms;
          },
          "z"_a, "derivative"_a = 0, WithoutGil());
}

// A method that takes one predictor for each row.
template <class Result, class... Rest>
auto on_rows(Result (Family::*method)(const Vector&, Rest...) const) {
  return [method](const Family& family, const Vector& eta, Rest... rest) {
    require(eta.size() == family.rows(), "there must be one predictor for each response");
    return (family.*method)(eta, rest...);
  };
}

auto on_columns(Matrix (Family::*method)(const Vector&, const MatrixView&) const) {
  return [method](const Family& family, const Vector& eta, const MatrixView& columns) {
    require(eta.size() == family.rows() && columns.rows() == family.rows(),
            "the rows must match the response");
    return (family.*method)(eta, columns);
  };
}

void bind_family(py::module_& module) {
  bind_record<Traits>(
      module, "Traits", Field{"additive", &Traits::additive},
      Field{"variance_power", &Traits::variance_power}, Field{"separable", &Traits::separable},
      Field{"ratio_name", &Traits::ratio_name}, Field{"mean_name", &Traits::mean_name},
      Field{"explained_name", &Traits::explained_name}, Field{"loss_name", &Traits::loss_name});
  bind_record<Derivatives>(module, "Derivatives", Field{"score", &Derivatives::score},
                           Field{"curvature", &Derivatives::curvature},
                           Field{"working", &Derivatives::working});
  py::classh<Family>(module, "Family", py::module_local())
      .def_property_readonly("traits", &Family::traits)
      .def("deviance", on_rows(&Family::deviance), "eta"_a)
      .def("derivatives", on_rows(&Family::derivatives), "eta"_a)
      .def("score_variance", on_rows(&Family::score_variance), "eta"_a, "parameters"_a)
      .def("mean", &Family::mean, "eta"_a, "derivative"_a = 0)
      .def("loss", on_rows(&Family::loss), "eta"_a)
      .def("coupling", on_columns(&Family::coupling), "eta"_a, "columns"_a)
      .def("row_scores", on_columns(&Family::row_scores), "eta"_a, "columns"_a)
      .def("scoring", &Family::scoring)
      .def("resistant", &Family::resistant);
  module.def(
      "make_family",
      [](const std::string& name, Vector response, Vector weights, Vector offset, Vector times,
         double level, Vector strata) {
        return make_family(name, {std::move(response), std::move(weights), std::move(offset),
                                  std::move(times), level, std::move(strata)});
      },
      "name"_a, "response"_a, "weights"_a, "offset"_a = py::list(), "times"_a = py::list(),
      "level"_a = 0.5, "strata"_a = py::list());
  py::class_<RiskSets>(module, "RiskSets", py::module_local())
      .def(py::init<const Vector&, const Vector&, Vector>(), "times"_a, "events"_a, "weights"_a)
      .def("baseline", &RiskSets::baseline, "eta"_a, WithoutGil())
      .def("concordance", &RiskSets::concordance, "eta"_a, WithoutGil());
}

void bind_fit(py::module_& module) {
  py::class_<Problem>(module, "Problem", py::module_local())
      .def(py::init([](SharedFamily family, Matrix controls, SharedDependence dependence,
                       double tolerance, std::optional<SharedEffects> effects, bool whitens) {
             const SharedEffects absorbed = effects.value_or(nullptr);
             Problem problem(family, std::move(controls), dependence, interruptible());
             problem.tolerance = tolerance;
             require(!absorbed || absorbed->rows() == problem.rows(),
                     "there must be one level for each row");
             problem.absorbed = absorbed;
             problem.whitens = whitens;
             return problem;
           }),
           "family"_a, "controls"_a, "dependence"_a, "tolerance"_a = 1e-9,
           "absorbed"_a = py::none(), "whitens"_a = false);
  module.def(
      "constant_predictor", [](const Problem& problem) { return Model::constant(problem).eta; },
      "problem"_a, WithoutGil());

  module.def(
      "level_effects",
      [](Problem problem, Vector offset) {
        problem.family = with_offset(problem.family, std::move(offset));
        problem.controls.resize(problem.rows(), 0);
        return Model::constant(problem).effects;
      },
      "problem"_a, "offset"_a, WithoutGil());
  py::enum_<Stop>(module, "Stop", py::module_local())
      .value("converged", Stop::kConverged)
      .value("iteration_limit", Stop::kIterationLimit)
      .value("line_search_failed", Stop::kLineSearchFailed);

  py::class_<Jacobian>(module, "Jacobian", py::module_local())
      .def_readonly("values", &Jacobian::values)
      .def_readonly("tangent_bases", &Jacobian::tangent_bases);

  py::class_<Term>(module, "Term", py::module_local())
      .def_property_readonly("columns", &Term::columns)
      .def_readonly("theta", &Term::theta)
      .def_readonly("link", &Term::link)
      .def_readonly("z", &Term::z)
      .def_property_readonly("slope", &Term::slope)
      .def_property_readonly("straight", [](const Term& term) { return term.shape.straight(); });

  bind_record<RefineOptions>(module, "RefineOptions",
                             Field{"lowest_degree", &RefineOptions::lowest_degree},
                             Field{"highest_degree", &RefineOptions::highest_degree},
                             Field{"most_spline_freedom", &RefineOptions::most_spline_freedom},
                             Field{"start_degree", &RefineOptions::start_degree},
                             Field{"only_degrees", &RefineOptions::only_degrees},
                             Field{"polynomial_tails", &RefineOptions::polynomial_tails},
                             Field{"move_index", &RefineOptions::move_index});
  py::class_<Fit>(module, "Fit", py::module_local())
      .def_property_readonly("family", [](const Fit& fit) { return fit.problem.family; })
      .def_property_readonly("terms", [](const Fit& fit) { return fit.model.terms; })
      .def_property_readonly("control_coefs",
                             [](const Fit& fit) { return fit.model.control_coefs; })
      .def_property_readonly("effects", [](const Fit& fit) { return fit.model.effects; })
      .def_property_readonly("eta", [](const Fit& fit) { return fit.model.eta; })
      .def_property_readonly("stop", [](const Fit& fit) { return fit.model.stop; })
      .def("criterion", link_criterion, WithoutGil())
      .def(
          "jacobian", [](const Fit& fit) { return Jacobian(fit.problem, fit.model); }, WithoutGil())
      .def(
          "undersmoothed",
          [](const Fit& fit, const Problem& problem, Index most) {
            return undersmoothed({problem, fit.model}, most);
          },
          "problem"_a, "most_spline_freedom"_a, WithoutGil())
      .def(
          "refitted",
          [](const Fit& fit, const Problem& problem) { return refitted(problem, fit.model); },
          "problem"_a, WithoutGil())
      .def("with_control_coefs", with_control_coefs, "coefs"_a, WithoutGil());
  module.def("with_held_ends", with_held_ends, "link"_a, "problem"_a, "z"_a, "eta"_a, "margin"_a,
             WithoutGil());

  module.def(
      "refine",
      [](const Problem& problem, const MatrixView& x, const Vector& theta,
         const RefineOptions& options, const Indices& widths, const std::vector<Indices>& members,
         const std::optional<Matrix>& filled) {
        require(x.rows() == problem.rows(), "there must be one response for each row");
        const Variables all = variables_of(x, widths, filled.value_or(Matrix()));
        std::vector<Variables> indices(members.size());
        for (Index t = 0; t < length(members); ++t) {
          for (const Index position : members[t]) indices[t].push_back(all.at(position));
        }
        return refine(problem, members.empty() ? std::vector<Variables>{all} : indices, theta,
                      options);
      },
      "problem"_a, "x"_a, "theta"_a, "options"_a, "widths"_a = Indices(), "members"_a = py::list(),
      "filled"_a = py::none(), WithoutGil());
}

void bind_gaps(py::module_& module) {
  module.def(
      "fit_gaps",
      [](Matrix x, const Vector& weights, std::optional<SharedEffects> absorbed) {
        require(x.rows() == weights.size(), "there must be one weight for each row");
        GapModel model = GapModel::fit(x, weights, absorbed.value_or(nullptr));
        return std::tuple(std::move(x), std::move(model.means), std::move(model.covariance));
      },
      "x"_a, "weights"_a, "absorbed"_a, WithoutGil());
  module.def(
      "fill_gaps",
      [](Matrix x, Vector means, Matrix covariance, const Vector& loadings) {
        Vector variances = GapModel{std::move(means), std::move(covariance)}.fill(x, loadings);
        return std::pair(std::move(x), std::move(variances));
      },
      "x"_a, "means"_a, "covariance"_a, "loadings"_a, WithoutGil());
}

}  // namespace

void bind_models(py::module_& module) {
  bind_link(module);
  bind_family(module);
  bind_fit(module);
  bind_gaps(module);
}

}  // namespace singleindex::bindings
