#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>

#include "singleindex/columns/coarse.hpp"
#include "singleindex/controls/fixed_effects.hpp"
#include "singleindex/dependence/dependence.hpp"

namespace singleindex {

// What is known of one panel of columns. Each part is filled on first use.
struct PanelCache : Measures {
  bool complete = false;  // Whether the measures are.
  std::unique_ptr<const Panel> kept;
  bool single_kept = false;
  std::vector<Matrix> moments;  // Carried between the steps of a tensor screen.
};

// Everything that passes over one block keep between them. It may be dropped at any time: the
// next pass rebuilds it from the query, with the same result. It serves one block only.
struct BlockCache {
  explicit BlockCache(Index budget_bytes) : budget(budget_bytes) {}

  const Index budget;
  std::mutex in_use;
  std::vector<PanelCache> panels;
  // The kept panels' cells. Memory is touched only as far as it is `used`.
  Eigen::Matrix<std::uint8_t, Eigen::Dynamic, 1> cells;
  std::atomic<Index> used{0};
  Eigen::MatrixXf single;       // Within three quarters of the budget; the rest is for moments.
  Matrix moments_of;            // The selected columns that the panels' moments belong to,
  Index moments_degree = 0;     // their degree,
  bool moments_single = false;  // and whether they were summed in single precision.
};

// One thread's buffers.
struct Scratch {
  Matrix values;
  Bytes calls, cells;
  std::vector<Entry> entries;
  Indices starts;
  Tally tally;
  std::unique_ptr<const Panel> panel;  // One that is not kept, for the pass's other queries,
  Index held = -1;                     // and which it is.
  Eigen::MatrixXf single;
};

struct BlockOptions {
  Index offset = 0;  // The position of the block's first column in the whole matrix.
  Indices excluded;  // Ascending positions in the whole matrix that passes read as constant.
  Outliers outliers = Outliers::kAsMeasured;
  SharedDependence dependence = independent_rows();
  // The candidates that hold labels 0, 1, ... of more than two levels, each with their number. They
  // are among the excluded.
  std::map<Index, Index> levels = {};
  SharedEffects absorbed = nullptr;
  // Set once a search has seen it. Copies of these options share it, for further searches.
  std::shared_ptr<std::atomic<bool>> lacks_near_copies = std::make_shared<std::atomic<bool>>(false);

  Scaling scaling(const VectorView& values, const Vector& weights, Index column) const;
  Scaling scaling(const Tally& tally, Index rows, Index column) const;
  bool excludes(Index column) const {
    return std::binary_search(excluded.begin(), excluded.end(), column);
  }
};

// What the first reading of the columns shows, by position in the whole matrix.
struct Survey {
  Indices with_gaps;
  Indices gaps;  // In each of those.
  Indices absorbed;
};

// All rows of a run of columns, read as standardised panels. Different threads may work on
// different panels.
class Block {
 public:
  // The weights are positive, with mean 1.
  Block(std::shared_ptr<const Columns> columns, Vector weights, BlockOptions options,
        std::shared_ptr<BlockCache> cache);

  const Columns& columns() const { return *columns_; }
  const Vector& weights() const { return weights_; }
  const BlockOptions& options() const { return options_; }
  BlockCache& cache() const { return *cache_; }

  Index panels() const { return (columns_->cols() + width_ - 1) / width_; }
  Index first(Index panel) const { return panel * width_; }
  Index width(Index panel) const { return std::min(width_, columns_->cols() - first(panel)); }

  // A panel in the most compact form that it has, or in single precision. Call its reserve function
  // first, on one thread.
  void reserve() const;
  const Panel& panel(Index index, Scratch& scratch) const;
  void reserve_single() const;
  SingleView single(Index panel, Scratch& scratch) const;

  // The first two are for a column that a pass has visited.
  Vector exact(Index column) const;
  const Scaling& scaling(Index column) const {
    return cache_->panels[column / width_].scalings[column % width_];
  }
  Survey survey(const Context& context) const;

 private:
  Eigen::Ref<Matrix> read(Index panel, Scratch& scratch) const;
  const Scaling& measure(Index panel, Index j, const VectorView& values) const;
  bool read_nonzeros(Index panel, Scratch& scratch) const;
  void measure_tallies(Index panel, const std::optional<Calls>& calls, Scratch& scratch) const;
  void measure_values(Index panel, const MatrixView& values) const;
  // Space among the kept cells, or null.
  std::uint8_t* take_room(Index bytes) const;

  std::shared_ptr<const Columns> columns_;
  Vector weights_;
  BlockOptions options_;
  std::shared_ptr<BlockCache> cache_;
  Index width_;
  double least_weight_;
  bool unweighted_;
};

}  // namespace singleindex
