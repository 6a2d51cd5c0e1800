#include "bindings.hpp"
#include "singleindex/columns/codes.hpp"
#include "singleindex/columns/logarithm.hpp"
#include "singleindex/columns/packed.hpp"
#include "singleindex/columns/sparse.hpp"

template <>
struct pybind11::detail::npy_format_descriptor<Eigen::half> {
  static constexpr auto name = const_name("numpy.float16");
  static pybind11::dtype dtype() { return pybind11::dtype("float16"); }
};

namespace singleindex::bindings {
namespace {

using View = std::shared_ptr<Columns>;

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

void bind_columns(py::module_& module) {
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
  module.def(
      "packed_columns",
      [](const py::array_t<std::uint8_t, py::array::c_style>& calls, Index stored_rows,
         const Rows& rows) {
        require(calls.ndim() == 2 && calls.shape(1) == (stored_rows + 3) / 4,
                "each column needs one byte for every four rows");
        return owning(packed_columns(calls.data(), stored_rows, calls.shape(0), listed(rows)),
                      calls);
      },
      "calls"_a.noconvert(), "stored_rows"_a, "rows"_a);

  module.def(
      "arranged_columns",
      [](const std::vector<View>& parts, const Rows& sources, const Rows& levels) {
        return arranged_columns({parts.begin(), parts.end()}, listed(sources), listed(levels));
      },
      "parts"_a, "sources"_a, "levels"_a);
  module.def(
      "masked_columns", [](View values, View mask) { return masked_columns(values, mask); },
      "values"_a, "mask"_a);
  py::class_<CodedColumns, Columns, std::shared_ptr<CodedColumns>>(module, "CodedColumns",
                                                                   py::module_local())
      .def(py::init([](View values, std::vector<double> everywhere, const Rows& columns,
                       const Vector& codes, const Rows& exempt, Vector response) {
             require(columns.size() == codes.size(), "each code needs a column");
             CodeRules rules{std::move(everywhere), {}, listed(exempt), std::move(response)};
             for (Index k = 0; k < codes.size(); ++k)
               rules.by_column.emplace_back(columns.data()[k], codes[k]);
             return std::make_shared<CodedColumns>(values, std::move(rules));
           }),
           "values"_a, "everywhere"_a, "columns"_a, "codes"_a, "exempt"_a, "response"_a)
      .def("suspects", [](const CodedColumns& view) { return as_array(view.suspects()); })
      .def("codes", [](const CodedColumns& view) {
        Indices columns;
        std::vector<double> values;
        for (const auto& [column, code] : view.codes()) {
          columns.push_back(column);
          values.push_back(code);
        }
        return std::pair(as_array(columns), Vector(Vector::Map(values.data(), length(values))));
      });
  module.def(
      "logarithm",
      [](const VectorView& x, double sign, double shift, double floor, int derivative) {
        return Logarithm{sign, shift, floor}.evaluate(x, derivative);
      },
      "x"_a, "sign"_a, "shift"_a, "floor"_a, "derivative"_a);
  module.def(
      "find_logarithm",
      [](const VectorView& values) -> std::optional<std::tuple<double, double, double>> {
        const std::optional<Logarithm> found = find_logarithm(values);
        if (!found) return {};
        return std::tuple(found->sign, found->shift, found->floor);
      },
      "values"_a);
  module.def("is_customary_code", is_customary_code, "value"_a);
}

}  // namespace singleindex::bindings
