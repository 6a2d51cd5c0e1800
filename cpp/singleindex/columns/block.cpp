#include "singleindex/columns/block.hpp"

#include <algorithm>
#include <numeric>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace singleindex {
namespace {

// A panel of doubles should stay in the second-level cache while it is worked on, yet be wide
// enough to use whole cache lines of a row-major matrix.
Index panel_width(Index rows) {
  constexpr Index kPanelCells = 32'000;
  if (rows > 16 * kPanelCells) return 4;
  return std::clamp<Index>(kPanelCells / rows / 8 * 8, rows > kPanelCells ? 8 : 32, 128);
}

// Touching fresh memory a small page at a time costs more than filling it.
void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  constexpr std::size_t kHugePage = std::size_t{1} << 21;
  if (std::align(kHugePage, kHugePage, start, bytes)) madvise(start, bytes, MADV_HUGEPAGE);
#endif
}

template <class Store>
void reserve(Store& kept, Index rows, Index cols, Index budget) {
  constexpr Index kBytes = sizeof(typename Store::Scalar);
  if (kept.rows() == rows) return;
  kept.resize(rows, std::min(budget / (rows * kBytes), cols));
  prefer_huge_pages(kept.data(), kept.size() * kBytes);
}

// Where these columns go, and whether that is among the kept ones.
template <class Store>
auto place(Store& kept, Store& spare, Index first, Index count) {
  const bool fits = first + count <= kept.cols();
  if (!fits) spare.resize(kept.rows(), count);
  return std::pair((fits ? kept : spare).middleCols(fits ? first : 0, count), fits);
}

void list_outliers(const VectorView& values, const Scaling& scaling, Index column,
                   std::vector<Outlier>& out) {
  const auto standard = [&](double value) { return (value - scaling.center) / scaling.scale; };
  for (Index i = 0; i < values.size(); ++i) {
    const double limited = std::clamp(values[i], scaling.limits.lower, scaling.limits.upper);
    if (limited < values[i] || limited > values[i])
      out.push_back({column, i, standard(values[i]), standard(limited)});
  }
}

}  // namespace

Scaling BlockOptions::scaling(const VectorView& values, const Vector& weights, Index column) const {
  if (!std::binary_search(excluded.begin(), excluded.end(), column)) {
    return find_scaling(values, weights, outliers, column);
  }
  Scaling constant;
  constant.gaps = values.array().isNaN().count();
  return constant;
}

Block::Block(std::shared_ptr<const Columns> columns, Vector weights, BlockOptions options,
             std::shared_ptr<BlockCache> cache)
    : columns_(std::move(columns)),
      weights_(std::move(weights)),
      options_(std::move(options)),
      cache_(std::move(cache)),
      width_(panel_width(columns_->rows())) {
  require(weights_.size() == columns_->rows(), "there must be one weight for each row");
  require(columns_->rows() <= kMaxRows, "the limit is 100,000,000 rows");
  const std::lock_guard<std::mutex> lock(cache_->in_use);
  cache_->panels.resize(panels());
}

Eigen::Ref<Matrix> Block::read(Index panel, Scratch& scratch) const {
  Indices wanted(width(panel));
  std::iota(wanted.begin(), wanted.end(), first(panel));
  // Padding keeps every column aligned alike, and so summed alike.
  scratch.values.resize(padded_rows(columns_->rows()) + 8, width(0));
  Eigen::Ref<Matrix> values = scratch.values.topLeftCorner(columns_->rows(), width(panel));
  columns_->read(wanted, values);
  return values;
}

const Scaling& Block::measure(Index panel, Index j, const VectorView& values) const {
  std::vector<Scaling>& scalings = cache_->panels[panel].scalings;
  scalings.reserve(width(panel));
  if (j == length(scalings)) {
    scalings.push_back(options_.scaling(values, weights_, options_.offset + first(panel) + j));
  }
  return scalings[j];
}

Vector Block::exact(Index column) const {
  Vector values(columns_->rows());
  columns_->read({column}, values);
  scaling(column).apply(values);
  return values;
}

void Block::reserve_single() const {
  reserve(cache_->single, columns_->rows(), columns_->cols(), cache_->budget / 4 * 3);
}

SingleView Block::single(Index panel, Scratch& scratch) const {
  auto [out, fits] = place(cache_->single, scratch.single, first(panel), width(panel));
  if (cache_->panels[panel].single_kept) return out;
  Eigen::Ref<Matrix> values = read(panel, scratch);
  for (Index j = 0; j < values.cols(); ++j) {
    measure(panel, j, values.col(j)).apply(values.col(j));
    std::copy_n(&values(0, j), values.rows(), &out(0, j));
  }
  cache_->panels[panel].single_kept = fits;
  return out;
}

void Block::reserve_coarse() const {
  reserve(cache_->coarse, padded_rows(columns_->rows()), columns_->cols(), cache_->budget);
}

CoarseView Block::coarse(Index panel, Scratch& scratch) const {
  PanelCache& known = cache_->panels[panel];
  const Index count = width(panel);
  auto [out, fits] = place(cache_->coarse, scratch.coarse, first(panel), count);
  if (known.coarse_kept || scratch.coarse_panel == panel) return out;

  const bool first_visit = known.units.size() == 0;
  Eigen::Ref<Matrix> values = read(panel, scratch);
  Vector units(count);
  known.skewness.conservativeResize(count);
  known.square_variance.conservativeResize(count);
  known.roughness.conservativeResize(count);
  if (first_visit) {
    known.within = options_.absorbed ? within_shares(options_.absorbed, values, weights_)
                                     : Vector(Vector::Ones(count));
  }
  std::vector<Outlier>& outliers = fits ? known.outliers : scratch.outliers;
  outliers.clear();
  for (Index j = 0; j < count; ++j) {
    const Scaling& scaling = measure(panel, j, values.col(j));
    if (scaling.winsorizes()) list_outliers(values.col(j), scaling, j, outliers);
    if (first_visit && scaling.constant()) known.within[j] = 1;
    scaling.apply(values.col(j));
    units[j] = coarsen(values.col(j), &out(0, j));
    if (!first_visit) continue;
    known.skewness[j] = scaling.skewness;
    known.square_variance[j] = scaling.kurtosis - 1 - square(scaling.skewness);
    known.roughness[j] = options_.dependence->roughness(values.col(j));
  }
  known.units = std::move(units);
  known.coarse_kept = fits;
  if (!fits) scratch.coarse_panel = panel;
  return out;
}

Survey Block::survey(const Context& context) const {
  const std::lock_guard<std::mutex> lock(cache_->in_use);
  reserve_coarse();
  std::vector<Scratch> scratch(context.threads());
  context.for_each(panels(), columns_->rows() * width(0),
                   [&](Index panel, int worker) { coarse(panel, scratch[worker]); });
  Survey found;
  for (Index j = 0; j < columns_->cols(); ++j) {
    if (cache_->panels[j / width_].within[j % width_] <= kAbsorbed) {
      found.absorbed.push_back(options_.offset + j);
    }
    if (scaling(j).gaps == 0) continue;
    found.with_gaps.push_back(options_.offset + j);
    found.gaps.push_back(scaling(j).gaps);
  }
  return found;
}

const std::vector<Outlier>& Block::outliers(Index panel, const Scratch& scratch) const {
  const PanelCache& known = cache_->panels[panel];
  return known.coarse_kept ? known.outliers : scratch.outliers;
}

}  // namespace singleindex
