#include <chrono>

#include "bindings.hpp"
#include "singleindex/base/cholesky.hpp"
#include "singleindex/base/cross.hpp"
#include "singleindex/basis/hermite.hpp"
#include "singleindex/basis/multi_index.hpp"

namespace singleindex::bindings {

Context interruptible(int threads, py::handle on_pass) {
  // Taking the GIL can mean waiting for another thread, so it is done only now and then.
  using Clock = std::chrono::steady_clock;
  constexpr auto kPeriod = std::chrono::milliseconds(50);
  const auto poll = [kPeriod, due = Clock::now() + kPeriod]() mutable {
    if (Clock::now() < due) return;
    with_gil([] {
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
    });
    due = Clock::now() + kPeriod;
  };
  if (!on_pass || on_pass.is_none()) return Context(threads, poll);
  return Context(threads, poll, [on_pass] { with_gil(on_pass); });
}

}  // namespace singleindex::bindings

PYBIND11_MODULE(SINGLEINDEX_MODULE, module) {
  using namespace singleindex;
  using namespace singleindex::bindings;

  module.def("count_terms", count_terms, "variables"_a, "degree"_a);
  module.def("term_powers", term_powers, "variables"_a, "degree"_a, WithoutGil());
  module.def(
      "tensor_hermite",
      [](const MatrixView& x, Index degree, bool weighted, int threads, Eigen::Ref<Matrix> out) {
        tensor_hermite(x, degree, weighted, interruptible(threads), out);
      },
      "x"_a, "degree"_a, "weighted"_a, "threads"_a, "out"_a, WithoutGil());
  module.def(
      "inverse_root",
      [](const StridedView& columns, const Vector& weights) -> Matrix {
        require(columns.rows() == weights.size(), "there must be one weight for each row");
        return Cholesky(gram(columns, weights)).inverse_root().transpose();
      },
      "columns"_a, "weights"_a, WithoutGil());
  bind_queries(module);
  bind_columns(module);
  bind_rows(module);
  bind_sources(module);
  bind_models(module);
  bind_searches(module);
  bind_paths(module);
}
