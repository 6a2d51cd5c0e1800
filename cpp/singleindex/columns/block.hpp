#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "singleindex/columns/coarse.hpp"
#include "singleindex/columns/columns.hpp"
#include "singleindex/columns/standardize.hpp"
#include "singleindex/controls/fixed_effects.hpp"
#include "singleindex/dependence/dependence.hpp"

namespace singleindex {

// A cell that winsorising changed, on the column's standardised scale.
struct Outlier {
  Index column;  // Within its panel.
  Index row;
  double measured;
  double winsorized;
};

// What is known of one panel of columns. Each part is filled on first use.
struct PanelCache {
  std::vector<Scaling> scalings;
  Vector units;                   // Of the coarse columns.
  Vector skewness;                // E x³.
  Vector square_variance;         // Of x² outside 1 and x: zero for a binary column.
  Vector roughness;               // As the rows' Dependence measures it.
  Vector within;                  // The share of variance that fixed effects leave.
  std::vector<Outlier> outliers;  // Kept while the coarse columns are.
  bool coarse_kept = false;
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
  CoarseMatrix coarse;       // The leading columns that fit the budget.
  Eigen::MatrixXf single;    // Likewise, within three quarters of it; the rest is for moments.
  Matrix moments_of;         // The selected columns that the panels' moments belong to,
  Index moments_degree = 0;  // and their degree.
};

// One thread's buffers.
struct Scratch {
  Matrix values;
  CoarseMatrix coarse;
  Index coarse_panel = -1;  // The panel that it holds, for the pass's other queries.
  CoarseMatrix squares;
  Vector square_units;
  const PanelCache* squares_of = nullptr;  // Likewise.
  Eigen::MatrixXf single;
  std::vector<Outlier> outliers;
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

  Scaling scaling(const VectorView& values, const Vector& weights, Index column) const;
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

  // A panel in 16 bits, or in single precision. Call its reserve function first, on one thread.
  void reserve_coarse() const;
  CoarseView coarse(Index panel, Scratch& scratch) const;
  // What winsorising changed in the panel that coarse() returned last with this scratch.
  const std::vector<Outlier>& outliers(Index panel, const Scratch& scratch) const;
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

  std::shared_ptr<const Columns> columns_;
  Vector weights_;
  BlockOptions options_;
  std::shared_ptr<BlockCache> cache_;
  Index width_;
};

}  // namespace singleindex
