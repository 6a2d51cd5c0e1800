#include "singleindex/pass/row_subset.hpp"

namespace singleindex {
namespace {

// Pads the vectors of each kind of query.
struct Padding {
  template <class... Parts>
  void pad(Parts&... parts) const {
    const auto one = [this](auto& part) {
      require(part.rows() == length(rows), "the query must have one entry for each row");
      Matrix all = Matrix::Zero(total, part.cols());
      all(rows, Eigen::placeholders::all) = part;
      part = all;
    };
    (one(parts), ...);
  }

  void operator()(ProductQuery& query) const { pad(query.vectors); }
  void operator()(TangentQuery& query) const {
    pad(query.scores, query.squared_slopes, query.projections);
  }
  void operator()(QuadraticQuery& query) const { pad(query.residuals, query.residuals_by_index); }
  void operator()(BinQuery& query) const { pad(query.residual, query.weights = weights); }
  void operator()(SketchQuery& query) const { pad(query.vector); }
  void operator()(LeverageQuery&) const {}
  template <class Other>
  void operator()(Other&) const {
    require(false, "this query needs columns that are standardised on its own rows");
  }

  const Indices& rows;
  const Vector& weights;
  Index total;
};

}  // namespace

RowSubset::RowSubset(const Source& whole, Indices rows, Vector weights, BlockOptions options,
                     Context context)
    : Source(std::move(context)),
      whole_(whole),
      rows_(std::move(rows)),
      weights_(std::move(weights)),
      options_(std::move(options)) {
  options_.lacks_near_copies = whole.options().lacks_near_copies;
  require_ascending(rows_, whole.rows());
  require(weights_.size() == length(rows_), "there must be one weight for each row");
}

std::vector<Ranking> RowSubset::scan(const std::vector<Query>& queries) const {
  std::vector<Query> padded = queries;
  for (Query& query : padded) std::visit(Padding{rows_, weights_, whole_.rows()}, query);
  return whole_.scan(padded);
}

Matrix RowSubset::gather(const Indices& columns) const {
  return whole_.gather(columns)(rows_, Eigen::placeholders::all);
}

}  // namespace singleindex
