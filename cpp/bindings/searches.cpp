#include "record.hpp"
#include "singleindex/search/entry_test.hpp"
#include "singleindex/search/permutation.hpp"
#include "singleindex/search/ranks.hpp"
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
             "degree"_a, WithoutGil());
  module.def("test_statistics", test_statistics, "fit"_a, WithoutGil());
  module.def("permutation_statistic", permutation_statistic, "a"_a, "b"_a, WithoutGil());
  module.def("normal_scores", normal_scores, "values"_a, "weights"_a, WithoutGil());
}

}  // namespace singleindex::bindings
