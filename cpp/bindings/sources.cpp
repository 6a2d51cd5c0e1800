#include "bindings.hpp"
#include "singleindex/dependence/copies.hpp"
#include "singleindex/pass/source.hpp"

template <>
struct pybind11::detail::npy_format_descriptor<Eigen::half> {
  static constexpr auto name = const_name("numpy.float16");
  static pybind11::dtype dtype() { return pybind11::dtype("float16"); }
};

namespace singleindex::bindings {
namespace {

Outliers outliers(bool winsorize) {
  return winsorize ? Outliers::kWinsorized : Outliers::kAsMeasured;
}

using Rows = py::array_t<Index, py::array::c_style | py::array::forcecast>;

Indices listed(const Rows& rows) { return {rows.data(), rows.data() + rows.size()}; }

// Blocks that live elsewhere. `blocks.scan` returns the rankings of each block, in order.
class RemoteSource final : public Source {
 public:
  RemoteSource(py::object blocks, Index cols, Vector weights, BlockOptions options, int threads,
               py::handle on_pass)
      : Source(interruptible(threads, on_pass)),
        blocks_(std::move(blocks)),
        cols_(cols),
        weights_(std::move(weights)),
        options_(std::move(options)) {}

  Index cols() const override { return cols_; }
  const Vector& weights() const override { return weights_; }
  const BlockOptions& options() const override { return options_; }

  std::vector<Ranking> scan(const std::vector<Query>& queries) const override {
    std::vector<std::vector<Ranking>> answers;
    with_gil([&] {
      const py::object copies = py::cast(queries, py::return_value_policy::copy);
      answers = blocks_.attr("scan")(copies).cast<decltype(answers)>();
    });
    std::vector<Ranking> rankings;
    for (std::size_t k = 0; k < queries.size(); ++k) {
      std::vector<Ranking> parts;
      for (std::vector<Ranking>& answer : answers) parts.push_back(std::move(answer.at(k)));
      rankings.push_back(merge(parts, wanted(queries[k]).keep));
    }
    context().report_pass();
    return rankings;
  }

  Matrix gather(const Indices& columns) const override {
    Matrix values;
    with_gil([&] { values = blocks_.attr("gather")(columns).cast<Matrix>(); });
    return values;
  }

 private:
  py::object blocks_;
  Index cols_;
  Vector weights_;
  BlockOptions options_;
};

// The view, with a share in the arrays it reads. Only Python objects own it, so the last owner
// lets go with the GIL held.
std::shared_ptr<Columns> owning(const std::shared_ptr<Columns>& view, const py::object& arrays) {
  return {std::make_shared<std::pair<std::shared_ptr<Columns>, py::object>>(view, arrays),
          view.get()};
}

template <class T>
void bind_dense(py::module_& module) {
  module.def(
      "dense_columns",
      [](const py::array_t<T, 0>& x, const Rows& rows) {
        constexpr py::ssize_t kSize = sizeof(T);
        return owning(dense_columns(x.data(), x.shape(0), x.shape(1), x.strides(0) / kSize,
                                    x.strides(1) / kSize, listed(rows)),
                      x);
      },
      "x"_a.noconvert(), "rows"_a);
}

template <class I>
void bind_sparse(py::module_& module) {
  using Positions = py::array_t<I, py::array::c_style>;
  module.def(
      "sparse_columns",
      [](const py::array_t<double, py::array::c_style>& values, const Positions& row_of,
         const Positions& starts, Index stored_rows, const Rows& rows) {
        return owning(sparse_columns(values.data(), row_of.data(), starts.data(), stored_rows,
                                     starts.size() - 1, listed(rows)),
                      py::make_tuple(values, row_of, starts));
      },
      "values"_a.noconvert(), "row_of"_a.noconvert(), "starts"_a.noconvert(), "stored_rows"_a,
      "rows"_a);
}

}  // namespace

void bind_sources(py::module_& module) {
  py::register_local_exception_translator([](std::exception_ptr thrown) {
    try {
      if (thrown) std::rethrow_exception(thrown);
    } catch (const NonFiniteColumn& error) {
      const py::object type = py::module_::import("singleindex._errors").attr("NonFiniteColumn");
      py::set_error(type, type(error.column));
    }
  });

  py::class_<Columns, std::shared_ptr<Columns>>(module, "Columns", py::module_local())
      .def(
          "read",
          [](const Columns& view, const Indices& columns) {
            return view.gather(columns, interruptible());
          },
          "columns"_a, WithoutGil());
  bind_dense<double>(module);
  bind_dense<float>(module);
  bind_dense<std::int8_t>(module);
  bind_dense<std::uint8_t>(module);
  bind_dense<std::int16_t>(module);
  bind_dense<std::uint16_t>(module);
  bind_dense<std::uint32_t>(module);
  bind_dense<std::uint64_t>(module);
  bind_dense<Eigen::half>(module);
  bind_dense<std::int32_t>(module);
  bind_dense<std::int64_t>(module);
  bind_sparse<std::int32_t>(module);
  bind_sparse<std::int64_t>(module);

  py::class_<BlockCache, std::shared_ptr<BlockCache>>(module, "BlockCache", py::module_local())
      .def(py::init<Index>(), "budget"_a);

  py::classh<Dependence>(module, "Dependence", py::module_local());
  module.def("independent_rows", independent_rows);
  module.def(
      "clustered_rows", [](const Rows& labels) { return clustered_rows(listed(labels)); },
      "labels"_a);
  module.def("serial_rows", serial_rows);
  py::class_<Copies>(module, "Copies", py::module_local())
      .def_property_readonly("labels",
                             [](const Copies& found) {
                               return py::array_t<Index>(length(found.labels), found.labels.data());
                             })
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

  py::class_<BlockOptions>(module, "BlockOptions", py::module_local())
      .def(
          py::init([](Index offset, Indices excluded, bool winsorize, SharedDependence dependence) {
            return BlockOptions{offset, std::move(excluded), outliers(winsorize), dependence};
          }),
          py::kw_only(), "offset"_a, "excluded"_a, "winsorize"_a, "dependence"_a);

  py::class_<Source>(module, "Source", py::module_local())
      .def("scan", &Source::scan, "queries"_a, WithoutGil())
      .def("gather", &Source::gather, "columns"_a, WithoutGil());

  py::class_<BlockSource, Source>(module, "BlockSource", py::module_local())
      .def(py::init([](std::shared_ptr<Columns> view, Vector weights, const BlockOptions& options,
                       std::shared_ptr<BlockCache> cache, int threads, py::object on_pass) {
             return new BlockSource(Block(view, std::move(weights), options, cache),
                                    interruptible(threads, on_pass));
           }),
           "columns"_a, "weights"_a, "options"_a, "cache"_a, "threads"_a = 1,
           "on_pass"_a = py::none(), py::keep_alive<1, 7>());

  py::class_<RemoteSource, Source>(module, "RemoteSource", py::module_local())
      .def(py::init<py::object, Index, Vector, BlockOptions, int, py::handle>(), "blocks"_a,
           "cols"_a, "weights"_a, "options"_a, "threads"_a, "on_pass"_a, py::keep_alive<1, 7>());

  module.def(
      "standardize",
      [](Matrix x, const Vector& weights, bool winsorize) {
        require(x.rows() == weights.size(), "there must be one weight for each row");
        Vector centers(x.cols()), scales(x.cols());
        for (Index j = 0; j < x.cols(); ++j) {
          const Scaling scaling = find_scaling(x.col(j), weights, outliers(winsorize), j);
          scaling.apply(x.col(j));
          centers[j] = scaling.center;
          scales[j] = scaling.scale;
        }
        return std::tuple(std::move(x), centers, scales);
      },
      "x"_a, "weights"_a, "winsorize"_a = false, WithoutGil());
}

}  // namespace singleindex::bindings
