#pragma once

#include "singleindex/base/context.hpp"
#include "singleindex/columns/block.hpp"
#include "singleindex/pass/query.hpp"

namespace singleindex {

// All that a search sees of the matrix. The columns may be in memory, in a file or on a cluster.
class Source {
 public:
  virtual ~Source() = default;

  Index rows() const { return weights().size(); }
  const Context& context() const { return context_; }

  virtual Index cols() const = 0;
  virtual const Vector& weights() const = 0;
  virtual const BlockOptions& options() const = 0;

  // One pass over all columns, which answers every query.
  virtual std::vector<Ranking> scan(const std::vector<Query>& queries) const = 0;
  Ranking rank(Query query) const;
  // The listed columns, in the caller's units.
  virtual Matrix gather(const Indices& columns) const = 0;

 protected:
  explicit Source(Context context) : context_(std::move(context)) {}

 private:
  Context context_;
};

// One block, its panels shared among the context's threads.
class BlockSource final : public Source {
 public:
  BlockSource(Block block, Context context)
      : Source(std::move(context)), block_(std::move(block)) {}

  const Block& block() const { return block_; }
  Index cols() const override { return block_.columns().cols(); }
  const Vector& weights() const override { return block_.weights(); }
  const BlockOptions& options() const override { return block_.options(); }
  std::vector<Ranking> scan(const std::vector<Query>& queries) const override;
  Matrix gather(const Indices& columns) const override;

 private:
  Block block_;
};

// An unweighted source over a matrix, which must outlive it.
BlockSource matrix_source(const Matrix& x, BlockOptions options = {}, Context context = Context());

}  // namespace singleindex
