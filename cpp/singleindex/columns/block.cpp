#include "singleindex/columns/block.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "singleindex/columns/packed.hpp"
#include "singleindex/columns/sparse.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace singleindex {
namespace {

// A panel of doubles should stay in the second-level cache while it is worked on, yet be wide
// enough to use whole cache lines of a row-major matrix.
Index panel_width(const Columns& columns) {
  constexpr Index kPanelCells = 32'000;
  const Index rows = columns.rows();
  if (columns.compact() && rows < kPanelCells) return std::min<Index>(32 * kPanelCells / rows, 256);
  if (rows > 16 * kPanelCells) return 4;
  return std::clamp<Index>(kPanelCells / rows / 8 * 8, rows > kPanelCells ? 8 : 32, 128);
}

// With fewer cells for each non-zero, 16 bits a cell are faster.
constexpr Index kCellsPerNonzero = 12;
constexpr Index kCacheLine = 64;

// Touching fresh memory a small page at a time costs more than filling it.
void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  constexpr std::size_t kHugePage = std::size_t{1} << 21;
  if (std::align(kHugePage, kHugePage, start, bytes)) madvise(start, bytes, MADV_HUGEPAGE);
#endif
}

Scaling constant_with(Index gaps) {
  Scaling constant;
  constant.gaps = gaps;
  return constant;
}

}  // namespace

Scaling BlockOptions::scaling(const VectorView& values, const Vector& weights, Index column) const {
  return excludes(column) ? constant_with(values.array().isNaN().count())
                          : find_scaling(values, weights, outliers, column);
}

Scaling BlockOptions::scaling(const Tally& tally, Index rows, Index column) const {
  return excludes(column) ? constant_with(tally.gaps())
                          : find_scaling(tally, rows, outliers, column);
}

Block::Block(std::shared_ptr<const Columns> columns, Vector weights, BlockOptions options,
             std::shared_ptr<BlockCache> cache)
    : columns_(std::move(columns)),
      weights_(std::move(weights)),
      options_(std::move(options)),
      cache_(std::move(cache)),
      width_(panel_width(*columns_)),
      least_weight_(weights_.size() > 0 ? weights_.minCoeff() : 1),
      unweighted_((weights_.array() == 1).all()) {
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
  Eigen::MatrixXf& kept = cache_->single;
  const Index rows = columns_->rows();
  if (kept.rows() == rows) return;
  kept.resize(rows, std::min(cache_->budget / 4 * 3 / (4 * rows), columns_->cols()));
  prefer_huge_pages(kept.data(), 4 * kept.size());
}

SingleView Block::single(Index panel, Scratch& scratch) const {
  const bool fits = first(panel) + width(panel) <= cache_->single.cols();
  if (!fits) scratch.single.resize(columns_->rows(), width(panel));
  auto out =
      (fits ? cache_->single : scratch.single).middleCols(fits ? first(panel) : 0, width(panel));
  if (cache_->panels[panel].single_kept) return out;
  Eigen::Ref<Matrix> values = read(panel, scratch);
  for (Index j = 0; j < values.cols(); ++j) {
    measure(panel, j, values.col(j)).apply(values.col(j));
    std::copy_n(&values(0, j), values.rows(), &out(0, j));
  }
  cache_->panels[panel].single_kept = fits;
  return out;
}

void Block::reserve() const {
  const Index most =
      2 * padded_rows(columns_->rows()) * columns_->cols() + 2 * kCacheLine * (panels() + 1);
  if (cache_->cells.size() > 0) return;
  cache_->cells.resize(std::min(cache_->budget, most));
  cache_->used = -reinterpret_cast<std::uintptr_t>(cache_->cells.data()) % kCacheLine;
  prefer_huge_pages(cache_->cells.data(), cache_->cells.size());
}

std::uint8_t* Block::take_room(Index bytes) const {
  bytes = (bytes + kCacheLine - 1) / kCacheLine * kCacheLine;
  const Index start = cache_->used.fetch_add(bytes);
  return start + bytes <= cache_->cells.size() ? cache_->cells.data() + start : nullptr;
}

bool Block::read_nonzeros(Index panel, Scratch& scratch) const {
  scratch.entries.clear();
  scratch.starts = {0};
  for (Index j = first(panel); j < first(panel) + width(panel); ++j) {
    const Index before = length(scratch.entries);
    // Zero must not be an outlier, and so is at least a tenth of the column.
    if (!columns_->append_nonzeros(j, scratch.entries) ||
        10 * (length(scratch.entries) - before) > 9 * columns_->rows())
      return false;
    scratch.starts.push_back(length(scratch.entries));
  }
  return kCellsPerNonzero * length(scratch.entries) <= columns_->rows() * width(panel);
}

void Block::measure_tallies(Index panel, const std::optional<Calls>& calls,
                            Scratch& scratch) const {
  Measures& known = cache_->panels[panel];
  const Index rows = columns_->rows();
  Tally& tally = scratch.tally;
  known.scalings.reserve(width(panel));
  for (Index j = length(known.scalings); j < width(panel); ++j) {
    tally.clear();
    if (calls) {
      const auto counts = columns_->placement().count(calls->column(j));
      for (int code = 0; code < 4; ++code) tally.add(kCallValues[code], counts[code], counts[code]);
    } else {
      double left = rows;
      for (Index k = scratch.starts[j]; k < scratch.starts[j + 1]; ++k) {
        const auto [row, value] = scratch.entries[k];
        tally.add(value, weights_[row], 1);
        left -= weights_[row];
      }
      tally.add(0, std::max(left, 0.0), rows - length(tally.values));
    }
    known.scalings.push_back(options_.scaling(tally, rows, options_.offset + first(panel) + j));
  }
}

void Block::measure_values(Index panel, const MatrixView& values) const {
  Measures& known = cache_->panels[panel];
  const bool independent = options_.dependence->independent();
  if (options_.absorbed) known.within = within_shares(options_.absorbed, values, weights_);
  Vector standard;
  for (Index j = 0; j < values.cols(); ++j) {
    const Scaling& scaling = measure(panel, j, values.col(j));
    if (unweighted_ && independent) continue;
    scaling.apply(standard = values.col(j));
    known.norms[j] = standard.norm();
    known.roughness[j] = options_.dependence->roughness(standard);
  }
}

const Panel& Block::panel(Index index, Scratch& scratch) const {
  PanelCache& known = cache_->panels[index];
  if (known.kept) return *known.kept;
  if (scratch.held == index) return *scratch.panel;

  const Index rows = columns_->rows(), count = width(index);
  std::optional<Calls> calls = columns_->calls(first(index), count, scratch.calls);
  if (calls && !std::isnan(calls->gap)) calls.reset();
  const bool sparse = !calls && read_nonzeros(index, scratch);
  std::optional<Eigen::Ref<Matrix>> values;
  if (!calls && !sparse) calls = pack_calls(values.emplace(read(index, scratch)), scratch.calls);

  if (!known.complete) {
    known.norms.setConstant(count, std::sqrt(rows / least_weight_));
    known.roughness.setZero(count);
    known.within.setOnes(count);
    const bool plain = options_.dependence->independent() && !options_.absorbed;
    if (plain && (sparse || (calls && unweighted_))) {
      measure_tallies(index, calls, scratch);
    } else {
      measure_values(index, values ? *values : read(index, scratch));
    }
    for (Index j = 0; j < count; ++j) {
      if (known.scalings[j].constant()) known.norms[j] = 0, known.within[j] = 1;
    }
    known.complete = true;
  }

  const Index bytes = sparse  ? scratch.entries.size() * sizeof(Entry)
                      : calls ? count * calls->stride + kCallChunk
                              : 2 * count * padded_rows(rows);
  // The caller's own memory may have moved by the next pass.
  std::uint8_t* room = calls && !calls->copied ? nullptr : take_room(bytes);
  if (sparse) {
    scratch.panel = sparse_panel(known, scratch.entries, scratch.starts);
  } else if (calls) {
    if (room) calls->data = std::copy_n(calls->data, bytes, room) - bytes;
    scratch.panel = packed_panel(known, *calls);
  } else {
    if (!room) scratch.cells.resize(bytes);
    scratch.panel = coarse_panel(
        known, *values, reinterpret_cast<std::int16_t*>(room ? room : scratch.cells.data()));
  }
  scratch.held = room ? -1 : index;
  return room ? *(known.kept = std::move(scratch.panel)) : *scratch.panel;
}

Survey Block::survey(const Context& context) const {
  const std::lock_guard<std::mutex> lock(cache_->in_use);
  reserve();
  std::vector<Scratch> scratch(context.threads());
  context.for_each(panels(), columns_->rows() * width(0),
                   [&](Index index, int worker) { panel(index, scratch[worker]); });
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

}  // namespace singleindex
