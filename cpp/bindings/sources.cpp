#include "bindings.hpp"
#include "singleindex/pass/row_subset.hpp"

namespace singleindex::bindings {
namespace {

Outliers outliers(bool winsorize) {
  return winsorize ? Outliers::kWinsorized : Outliers::kAsMeasured;
}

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

}  // namespace

void bind_sources(py::module_& module) {
  py::class_<BlockCache, std::shared_ptr<BlockCache>>(module, "BlockCache", py::module_local())
      .def(py::init<Index>(), "budget"_a);

  py::class_<BlockOptions>(module, "BlockOptions", py::module_local())
      .def(py::init([](Index offset, Indices excluded, bool winsorize, SharedDependence dependence,
                       const std::vector<std::pair<Index, Index>>& levels,
                       std::optional<SharedEffects> absorbed) {
             return BlockOptions{
                 offset,     sorted(std::move(excluded)),    outliers(winsorize),
                 dependence, {levels.begin(), levels.end()}, absorbed.value_or(nullptr)};
           }),
           py::kw_only(), "offset"_a, "excluded"_a, "winsorize"_a, "dependence"_a,
           "levels"_a = py::list(), "absorbed"_a = py::none());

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
           "on_pass"_a = py::none(), py::keep_alive<1, 7>())
      .def("survey", [](const BlockSource& source) {
        Survey found;
        {
          const ReleasedGil released;
          found = source.block().survey(source.context());
        }
        return std::tuple(as_array(found.with_gaps), as_array(found.gaps),
                          as_array(found.absorbed));
      });

  py::class_<RemoteSource, Source>(module, "RemoteSource", py::module_local())
      .def(py::init<py::object, Index, Vector, BlockOptions, int, py::handle>(), "blocks"_a,
           "cols"_a, "weights"_a, "options"_a, "threads"_a, "on_pass"_a, py::keep_alive<1, 7>());

  py::class_<RowSubset, Source>(module, "RowSubset", py::module_local())
      .def(
          py::init([](const Source& whole, const Rows& rows, Vector weights, BlockOptions options) {
            return new RowSubset(whole, listed(rows), std::move(weights), std::move(options),
                                 interruptible(whole.context().threads()));
          }),
          "whole"_a, "rows"_a, "weights"_a, "options"_a, py::keep_alive<1, 2>());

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
