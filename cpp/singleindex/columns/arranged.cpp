#include "singleindex/columns/arranged.hpp"

#include <utility>

namespace singleindex {
namespace {

class Arranged final : public Columns {
 public:
  Arranged(std::vector<SharedColumns> parts, Indices sources, Indices levels)
      : Columns(parts.at(0)->rows(), length(sources)),
        parts_(std::move(parts)),
        sources_(std::move(sources)),
        levels_(std::move(levels)) {
    for (const SharedColumns& part : parts_) {
      require(part->rows() == rows(), "the parts must have the same rows");
      starts_.push_back(starts_.back() + part->cols());
    }
    const auto exists = [&](Index source) { return source >= 0 && source < starts_.back(); };
    require(
        levels_.size() == sources_.size() && std::all_of(sources_.begin(), sources_.end(), exists),
        "each column needs a source and a level");
  }

  void read(const Indices& columns, Eigen::Ref<Matrix> out) const override {
    // Neighbours from one part are read together, which a row-major part does much faster.
    for (Index first = 0, end = 0; first < length(columns); first = end) {
      const Index part = part_of(columns[first]);
      Indices own;
      for (; end < length(columns) && part_of(columns[end]) == part; ++end) {
        own.push_back(sources_[columns[end]] - starts_[part]);
      }
      parts_[part]->read(own, out.middleCols(first, end - first));
    }
    for (Index j = 0; j < length(columns); ++j) {
      if (levels_[columns[j]] >= 0) to_indicator(levels_[columns[j]], out.col(j));
    }
  }

 private:
  Index part_of(Index column) const {
    return std::upper_bound(starts_.begin(), starts_.end(), sources_[column]) - starts_.begin() - 1;
  }

  std::vector<SharedColumns> parts_;
  Indices starts_{0}, sources_, levels_;
};

class Masked final : public Columns {
 public:
  Masked(SharedColumns values, SharedColumns mask)
      : Columns(values->rows(), values->cols()),
        values_(std::move(values)),
        mask_(std::move(mask)) {
    require(mask_->rows() == rows() && mask_->cols() == cols(), "the mask must match the values");
  }

  void read(const Indices& columns, Eigen::Ref<Matrix> out) const override {
    Matrix hidden(rows(), length(columns));
    mask_->read(columns, hidden);
    values_->read(columns, out);
    out = (hidden.array() == 0).select(out, kGap);
  }

 private:
  SharedColumns values_, mask_;
};

}  // namespace

std::shared_ptr<Columns> arranged_columns(std::vector<SharedColumns> parts, Indices sources,
                                          Indices levels) {
  return std::make_shared<Arranged>(std::move(parts), std::move(sources), std::move(levels));
}

std::shared_ptr<Columns> masked_columns(SharedColumns values, SharedColumns mask) {
  return std::make_shared<Masked>(std::move(values), std::move(mask));
}

}  // namespace singleindex
