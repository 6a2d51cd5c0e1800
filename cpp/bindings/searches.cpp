#include "record.hpp"
#include "singleindex/search/column_tests.hpp"
#include "singleindex/search/confounders.hpp"
#include "singleindex/search/entry_test.hpp"
#include "singleindex/search/indices.hpp"
#include "singleindex/search/line.hpp"
#include "singleindex/search/permutation.hpp"
#include "singleindex/search/ranks.hpp"
#include "singleindex/search/rivals.hpp"
#include "singleindex/search/search.hpp"
#include "singleindex/sieve/tensor_screen.hpp"

namespace singleindex::bindings {
namespace {

template <class Options, class... More>
void bind_options(py::module_& module, const char* name, More... more) {
  bind_record<Options>(
      module, name, Field{"penalty", &Options::penalty}, Field{"patience", &Options::patience},
      Field{"max_features", &Options::max_features}, Field{"include", &Options::include}, more...);
}

}  // namespace

void bind_searches(py::module_& module) {
  bind_options<SearchOptions>(
      module, "SearchOptions", Field{"highest_degree", &SearchOptions::highest_degree},
      Field{"fixed_degree", &SearchOptions::fixed_degree}, Field{"ranks", &SearchOptions::ranks},
      Field{"without", &SearchOptions::without});
  bind_options<TensorScreenOptions>(module, "TensorScreenOptions",
                                    Field{"degree", &TensorScreenOptions::degree},
                                    Field{"critical_value", &TensorScreenOptions::critical_value});
  bind_record<Step>(module, "Step", Field{"column", &Step::column}, Field{"added", &Step::added},
                    Field{"deviance", &Step::deviance}, Field{"parameters", &Step::parameters},
                    Field{"criterion", &Step::criterion});
  py::enum_<SearchStop>(module, "SearchStop", py::module_local())
      .value("exhausted", SearchStop::kExhausted)
      .value("decisive", SearchStop::kDecisive)
      .value("max_features", SearchStop::kMaxFeatures)
      .value("work_budget", SearchStop::kWorkBudget);

  py::class_<ScreenResult>(module, "ScreenResult", py::module_local())
      .def_readonly("support", &ScreenResult::support)
      .def_readonly("path", &ScreenResult::path)
      .def_readonly("stop", &ScreenResult::stop);
  py::class_<SearchResult, ScreenResult>(module, "SearchResult", py::module_local())
      .def_readonly("fit", &SearchResult::fit)
      .def_readonly("runners_up", &SearchResult::runners_up)
      .def_readonly("proposer", &SearchResult::proposer);
  py::class_<TensorScreenResult, ScreenResult>(module, "TensorScreenResult", py::module_local())
      .def_readonly("first_gains", &TensorScreenResult::first_gains);

  module.def("tensor_screen", tensor_screen, "source"_a, "problem"_a, "options"_a, WithoutGil());
  module.def(
      "index_search",
      [](const Source& source, const Problem& problem, const SearchOptions& options) {
        return index_search(source, problem, options);
      },
      "source"_a, "problem"_a, "options"_a, WithoutGil());
  module.def("confirm", confirm, "source"_a, "problem"_a, "options"_a, "columns"_a, "theta"_a,
             "degree"_a, "pretested"_a = false, WithoutGil());
  py::class_<IndicesResult>(module, "IndicesResult", py::module_local())
      .def_readonly("fit", &IndicesResult::fit)
      .def_readonly("logged", &IndicesResult::logged)
      .def_readonly("capped", &IndicesResult::capped);
  module.def("further_indices", further_indices, "source"_a, "first"_a, "options"_a, "links"_a,
             "count"_a, WithoutGil());

  bind_record<TestOptions>(module, "TestOptions",
                           Field{"critical_value", &TestOptions::critical_value},
                           Field{"permutation_test", &TestOptions::permutation_test},
                           Field{"refit_handicap", &TestOptions::refit_handicap},
                           Field{"variance_weights", &TestOptions::variance_weights});
  module.def("test_statistics", test_statistics, "fit"_a, "options"_a, WithoutGil());
  module.def(
      "fit_line",
      [](const Problem& problem, const MatrixView& x, const Indices& widths) {
        require(x.rows() == problem.rows(), "there must be one response for each row");
        return fit_line(problem, variables_of(x, widths));
      },
      "problem"_a, "x"_a, "widths"_a = Indices(), WithoutGil());
  module.def(
      "linearity_pvalue",
      [](const Fit& line, const Fit& curve) { return linearity_pvalue(line, curve.model); },
      "line"_a, "curve"_a, WithoutGil());
  bind_record<Confounders>(module, "Confounders", Field{"columns", &Confounders::columns},
                           Field{"dense", &Confounders::dense});
  module.def("find_confounders", find_confounders, "source"_a, "fit"_a, "critical_value"_a,
             "most_columns"_a, WithoutGil());
  bind_record<Rivalry>(module, "Rivalry", Field{"variable", &Rivalry::variable},
                       Field{"rivals", &Rivalry::rivals}, Field{"logarithm", &Rivalry::logarithm});
  bind_record<Replacements>(module, "Replacements", Field{"evidence", &Replacements::evidence},
                            Field{"columns", &Replacements::columns},
                            Field{"losses", &Replacements::losses},
                            Field{"gains", &Replacements::gains});
  module.def("replacements", replacements, "source"_a, "fit"_a, "rivalries"_a, WithoutGil());
  module.def("further_gains", further_gains, "source"_a, "fit"_a, "columns"_a, WithoutGil());
  bind_record<ColumnTests>(module, "ColumnTests", Field{"gains", &ColumnTests::gains},
                           Field{"statistics", &ColumnTests::statistics},
                           Field{"freedom", &ColumnTests::freedom});
  module.def("column_tests", column_tests, "source"_a, "problem"_a, "bends"_a, WithoutGil());
  module.def("permutation_statistic", permutation_statistic, "a"_a, "b"_a, WithoutGil());
  module.def("normal_scores", normal_scores, "values"_a, "weights"_a, WithoutGil());
}

}  // namespace singleindex::bindings
