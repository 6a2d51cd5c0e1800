#pragma once

#include "bindings.hpp"

namespace singleindex::bindings {

template <class Owner, class Value>
struct Field {
  const char* name;
  Value Owner::* member;
};
template <class Owner, class Value>
Field(const char*, Value Owner::*) -> Field<Owner, Value>;

// Binds a plain struct with named, read-only fields, whose defaults are the struct's own. It
// pickles by name, so that a worker opens it with the module for its own processor.
template <class Record, class... Owners, class... Values>
void bind_record(py::module_& module, const char* name, Field<Owners, Values>... fields) {
  py::class_<Record> type(module, name, py::module_local());
  const Record defaults{};
  type.def(py::init([=](Values... values) {
             Record record{};
             ((record.*fields.member = std::move(values)), ...);
             return record;
           }),
           py::kw_only(), py::arg_v(fields.name, Values(defaults.*fields.member), "...")...);
  (type.def_readonly(fields.name, fields.member), ...);
  type.def("__reduce__", [=](const Record& record) {
    const py::dict values((py::arg(fields.name) = Values(record.*fields.member))...);
    return py::tuple(py::make_tuple(py::module_::import("singleindex._native").attr("rebuild"),
                                    py::make_tuple(name, values)));
  });
}

}  // namespace singleindex::bindings
