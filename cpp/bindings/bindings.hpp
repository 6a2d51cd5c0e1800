#pragma once

#include <pybind11/eigen.h>
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "gil.hpp"
#include "singleindex/base/context.hpp"

namespace singleindex::bindings {

namespace py = pybind11;
using namespace py::literals;

// A context that lets Ctrl-C in. `on_pass` is None or a callable that outlives the context.
Context interruptible(int threads = 1, py::handle on_pass = {});

using Rows = py::array_t<Index, py::array::c_style | py::array::forcecast>;

inline Indices listed(const Rows& rows) { return {rows.data(), rows.data() + rows.size()}; }
inline Rows as_array(const Indices& values) { return Rows(length(values), values.data()); }

void bind_queries(py::module_& module);
void bind_columns(py::module_& module);
void bind_rows(py::module_& module);
void bind_sources(py::module_& module);
void bind_models(py::module_& module);
void bind_searches(py::module_& module);
void bind_paths(py::module_& module);

}  // namespace singleindex::bindings
