#pragma once

#include "singleindex/pass/source.hpp"

namespace singleindex {

// Some rows of another source, whose cache it uses: the other rows get zeros in every query.
//
// Passes then standardise the columns over all the rows. That tells them nothing of the other
// rows' responses, and changes no exact decision. Tensor queries are not served.
class RowSubset final : public Source {
 public:
  // `rows` ascend. The whole must outlive this.
  RowSubset(const Source& whole, Indices rows, Vector weights, BlockOptions options,
            Context context);

  Index cols() const override { return whole_.cols(); }
  const Vector& weights() const override { return weights_; }
  const BlockOptions& options() const override { return options_; }
  std::vector<Ranking> scan(const std::vector<Query>& queries) const override;
  Matrix gather(const Indices& columns) const override;

 private:
  const Source& whole_;
  Indices rows_;
  Vector weights_;
  BlockOptions options_;
};

}  // namespace singleindex
