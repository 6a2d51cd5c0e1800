#include "bindings.hpp"
#include "singleindex/pass/source.hpp"

namespace singleindex::bindings {
namespace {

// Queries and rankings cross into Python as plain tuples, which any worker can unpickle.
using PlainQuery = std::tuple<int, Matrix, Index, bool, Index>;
using PlainRanking = std::pair<std::vector<std::vector<std::pair<Index, double>>>, Matrix>;

Query from_plain(const PlainQuery& plain) {
  const auto& [score, vectors, keep, every_column, degree] = plain;
  return {static_cast<Score>(score), vectors, keep, every_column, degree};
}

Ranking from_plain(const PlainRanking& plain) {
  Ranking ranking{{}, plain.second};
  for (const auto& list : plain.first) {
    auto& leaders = ranking.leaders.emplace_back();
    for (const auto& [column, score] : list) leaders.push_back({column, score});
  }
  return ranking;
}

PlainRanking to_plain(Ranking ranking) {
  PlainRanking plain{{}, std::move(ranking.scores)};
  for (const auto& leaders : ranking.leaders) {
    auto& list = plain.first.emplace_back();
    for (const auto& [column, score] : leaders) list.emplace_back(column, score);
  }
  return plain;
}

WildCells wild_cells(bool limit) { return limit ? WildCells::kLimit : WildCells::kKeep; }

// Blocks that live elsewhere. `blocks.scan` returns one ranking for each block, in order.
class RemoteSource final : public Source {
 public:
  RemoteSource(py::object blocks, Index cols, Vector weights, Indices excluded, bool limit_wild,
               int threads, py::handle on_pass)
      : Source(interruptible(threads, on_pass)),
        blocks_(std::move(blocks)),
        cols_(cols),
        weights_(std::move(weights)),
        options_{0, std::move(excluded), bindings::wild_cells(limit_wild)} {}

  Index cols() const override { return cols_; }
  const Vector& weights() const override { return weights_; }
  const BlockOptions& options() const override { return options_; }

  Ranking scan(const Query& query) const override {
    const py::gil_scoped_acquire gil;
    const PlainQuery plain{static_cast<int>(query.score), query.vectors, query.keep,
                           query.every_column, query.degree};
    std::vector<Ranking> parts;
    for (const auto& part : blocks_.attr("scan")(plain).cast<std::vector<PlainRanking>>()) {
      parts.push_back(from_plain(part));
    }
    context().report_pass();
    return merge(parts, query.keep);
  }

  Matrix gather(const Indices& columns) const override {
    const py::gil_scoped_acquire gil;
    return blocks_.attr("gather")(columns).cast<Matrix>();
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
      [](const py::array_t<T, 0>& x, Indices rows) {
        constexpr py::ssize_t kSize = sizeof(T);
        return owning(dense_columns(x.data(), x.shape(0), x.shape(1), x.strides(0) / kSize,
                                    x.strides(1) / kSize, std::move(rows)),
                      x);
      },
      py::arg().noconvert(), py::arg());
}

template <class I>
void bind_sparse(py::module_& module) {
  using Positions = py::array_t<I, py::array::c_style>;
  module.def(
      "sparse_columns",
      [](const py::array_t<double, py::array::c_style>& values, const Positions& row_of,
         const Positions& starts, Index stored_rows, Indices rows) {
        return owning(sparse_columns(values.data(), row_of.data(), starts.data(), stored_rows,
                                     starts.size() - 1, std::move(rows)),
                      py::make_tuple(values, row_of, starts));
      },
      py::arg().noconvert(), py::arg().noconvert(), py::arg().noconvert(), py::arg(), py::arg());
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

  py::class_<Columns, std::shared_ptr<Columns>> columns(module, "Columns", py::module_local());
  bind_dense<double>(module);
  bind_dense<float>(module);
  bind_dense<std::int8_t>(module);
  bind_dense<std::uint8_t>(module);
  bind_dense<std::int16_t>(module);
  bind_dense<std::int32_t>(module);
  bind_dense<std::int64_t>(module);
  bind_sparse<std::int32_t>(module);
  bind_sparse<std::int64_t>(module);

  py::class_<BlockCache, std::shared_ptr<BlockCache>>(module, "BlockCache", py::module_local())
      .def(py::init<Index>());

  py::class_<Source>(module, "Source", py::module_local())
      .def(
          "scan",
          [](const Source& source, const PlainQuery& query) {
            return to_plain(source.scan(from_plain(query)));
          },
          WithoutGil())
      .def("gather", &Source::gather, WithoutGil());

  py::class_<BlockSource, Source>(module, "BlockSource", py::module_local())
      .def(py::init([](std::shared_ptr<Columns> view, Vector weights, Index offset,
                       Indices excluded, bool limit_wild, std::shared_ptr<BlockCache> cache,
                       int threads, py::object on_pass) {
             const BlockOptions options{offset, std::move(excluded), wild_cells(limit_wild)};
             return new BlockSource(Block(view, std::move(weights), options, cache),
                                    interruptible(threads, on_pass));
           }),
           py::keep_alive<1, 9>());

  py::class_<RemoteSource, Source>(module, "RemoteSource", py::module_local())
      .def(py::init<py::object, Index, Vector, Indices, bool, int, py::handle>(),
           py::keep_alive<1, 8>());

  module.attr("PRODUCT") = static_cast<int>(Score::kProduct);
  module.attr("EXPLORE") = static_cast<int>(Score::kExplore);

  module.def(
      "standardize",
      [](Matrix x, const Vector& weights, bool limit_wild) {
        require(x.rows() == weights.size(), "there must be one weight for each row");
        Vector centers(x.cols()), scales(x.cols());
        for (Index j = 0; j < x.cols(); ++j) {
          const Scaling scaling = standardize(x.col(j), weights, wild_cells(limit_wild), j);
          centers[j] = scaling.center;
          scales[j] = scaling.scale;
        }
        return std::tuple(std::move(x), centers, scales);
      },
      WithoutGil());
}

}  // namespace singleindex::bindings
