// Scores every candidate of the tensor screen without a refit.
//
// A candidate x adds the terms C = {m x^p}, for monomials m in the selected columns. With Z = QR
// the selected terms and r the residual, the residual sum of squares falls by
//     b' S^-1 b,    b = C'r,    S = C'C - (C'Z R^-1)(C'Z R^-1)'.
// Every entry of C'C and C'Z is a moment, the weighted sum of (a monomial) x^p, and there are far
// fewer moments than entries. They are carried between steps, so a step multiplies the panel only
// by the monomials that hold the newest column.
//
// Candidates are read from a copy in single precision. While R is well conditioned, the moments are
// summed in it too. That moves a gain by up to one part in 1000; those in doubt are scored exactly,
// and so are the leaders.

#include <algorithm>
#include <map>

#include "singleindex/base/cross.hpp"
#include "singleindex/pass/scorer.hpp"
#include "singleindex/pass/tensor_model.hpp"

namespace singleindex {
namespace {

// Past this condition of R, single precision would leave too many candidates in doubt.
constexpr double kSingleCondition = 50;

// The weighted monomials that are summed against one power of the candidate.
struct Monomials {
  std::map<Indices, Index> position;
  Matrix values;  // The scorer appends the residual times each term that this power multiplies.
  Eigen::MatrixXf single = {};
};

// Ordered by last variable, so that selecting another column only appends.
Monomials monomials_up_to(Index degree, const Matrix& axes, const Vector& weights) {
  std::vector<Indices> powers{Indices(axes.cols())};
  std::vector<std::pair<Index, Index>> parent_and_axis{{0, 0}};
  for (Index axis = 0; axis < axes.cols(); ++axis) {
    for (Index k = 0; k < length(powers); ++k) {
      if (total_degree(powers[k]) == degree) continue;
      Indices raised = powers[k];
      ++raised[axis];
      powers.push_back(std::move(raised));
      parent_and_axis.emplace_back(k, axis);
    }
  }
  Monomials all{{}, Matrix(axes.rows(), length(powers))};
  all.values.col(0) = weights;
  for (Index k = 0; k < length(powers); ++k) {
    const auto [parent, axis] = parent_and_axis[k];
    if (k > 0) all.values.col(k) = all.values.col(parent).cwiseProduct(axes.col(axis));
    all.position.emplace(std::move(powers[k]), k);
  }
  return all;
}

// x^p depends on lower powers when x takes at most p values.
Index count_levels(const SingleView& x, Index most) {
  std::vector<float> seen;
  for (Index i = 0; i < x.size() && length(seen) < most; ++i) {
    if (std::find(seen.begin(), seen.end(), x(i, 0)) == seen.end()) seen.push_back(x(i, 0));
  }
  return length(seen);
}

class TensorScorer {
 public:
  TensorScorer(const TensorQuery& query, const Block& block)
      : block_(block), model_(block.weights(), query.response, query.selected, query.degree) {
    const Index degree = model_.degree(), rank = model_.rank();
    for (Index p = 1; p <= 2 * degree; ++p) {
      monomials_.push_back(monomials_up_to(2 * degree - p, model_.axes(), block.weights()));
      moments_per_column_ += monomials_.back().values.cols();
      if (p > degree) continue;
      Index t = 0;
      for (; t < rank && total_degree(model_.terms()[t]) + p <= degree; ++t) {
        added_.push_back({t, p});
      }
      Matrix& vectors = monomials_.back().values;
      vectors.conservativeResize(Eigen::NoChange, vectors.cols() + t);
      vectors.rightCols(t) = model_.residual().asDiagonal() * model_.values().leftCols(t);
    }
    for (const Added& left : added_) {
      for (Index t = 0; t < rank; ++t) with_selected_.push_back(locate(left, {t, 0}));
      for (const Added& right : added_) with_added_.push_back(locate(left, right));
    }
    inverse_factor_ =
        model_.factor().triangularView<Eigen::Upper>().solve(Matrix::Identity(rank, rank));
    // Rounding errors in the moments grow by the condition of R on their way into S.
    const double condition =
        (model_.factor().colwise().norm().asDiagonal() * inverse_factor_).norm();
    single_ = rank > 1 && degree <= 2 && condition < kSingleCondition;
    trusted_share_ = std::max(1e-7, (single_ ? 2e-4 : 1e-10) * condition);
    for (Monomials& own : monomials_) {
      if (single_) own.single = own.values.cast<float>();
    }
    drop_stale_moments(query);
    block.reserve_single();
  }

  void score(Index panel, Scratch& scratch, Eigen::Ref<Matrix> out) const {
    const SingleView x = block_.single(panel, scratch);
    std::vector<Matrix> moments = std::move(block_.cache().panels[panel].moments);
    block_.cache().panels[panel].moments.clear();
    const Matrix with_residual = multiply(x, moments);
    const Eigen::Array<bool, Eigen::Dynamic, 1> unsure =
        solve(x, moments, with_residual, out.col(0));
    for (Index j = 0; j < x.cols(); ++j) {
      if (unsure[j]) out(j, 0) = model_.gain(block_.exact(block_.first(panel) + j));
    }
    const Index bytes = (block_.first(panel) + x.cols()) * moments_per_column_ * sizeof(double);
    if (bytes <= block_.cache().budget / 4)
      block_.cache().panels[panel].moments = std::move(moments);
  }

 private:
  struct Added {
    Index term;
    Index power;
  };
  struct Moment {
    Index power;
    Index position;
  };

  Moment locate(const Added& left, const Added& right) const {
    Indices powers = model_.terms()[left.term];
    for (Index k = 0; k < length(powers); ++k) powers[k] += model_.terms()[right.term][k];
    const Index power = left.power + right.power;
    return {power, monomials_[power - 1].position.at(powers)};
  }

  void drop_stale_moments(const TensorQuery& query) const {
    BlockCache& cache = block_.cache();
    const Matrix& selected = query.selected;
    const Index known = cache.moments_of.cols();
    if (cache.moments_degree != query.degree || (cache.moments_single && !single_) ||
        known > selected.cols() || (known > 0 && cache.moments_of != selected.leftCols(known))) {
      for (PanelCache& panel : cache.panels) panel.moments.clear();
    }
    cache.moments_of = selected;
    cache.moments_degree = query.degree;
    cache.moments_single = single_;
  }

  // Completes the moments (candidates by monomials, for each power) and returns b.
  Matrix multiply(const SingleView& x, std::vector<Matrix>& moments) const {
    moments.resize(monomials_.size());
    Matrix with_residual(x.cols(), length(added_)), products;
    for (Index p = 0, filled = 0; p < length(moments); ++p) {
      const Matrix& vectors = monomials_[p].values;
      const Index count = length(monomials_[p].position), residuals = vectors.cols() - count;
      const Index fresh = count - moments[p].cols();
      if (fresh + residuals == 0) break;
      products.resize(x.cols(), fresh + residuals);
      if (single_) {
        cross_power_single(x, p + 1, monomials_[p].single.rightCols(products.cols()), products);
      } else {
        cross_power(x, p + 1, vectors.rightCols(products.cols()), products);
      }
      moments[p].conservativeResize(x.cols(), count);
      moments[p].rightCols(fresh) = products.leftCols(fresh);
      with_residual.middleCols(filled, residuals) = products.rightCols(residuals);
      filled += residuals;
    }
    return with_residual;
  }

  // Factors every candidate's S at once, with candidates along the vector lanes. Returns those
  // for which cancellation left too few digits.
  Eigen::Array<bool, Eigen::Dynamic, 1> solve(const SingleView& x,
                                              const std::vector<Matrix>& moments, Matrix b,
                                              Eigen::Ref<Vector> gains) const {
    const Index width = x.cols(), rank = model_.rank(), count = length(added_);
    const auto moment = [&](const Moment& at) { return moments[at.power - 1].col(at.position); };
    Eigen::ArrayXd levels(width);
    for (Index j = 0; j < width; ++j) levels[j] = count_levels(x.col(j), model_.degree() + 1);

    // Row block t holds term t's coordinates: first in Q, then in the earlier added terms.
    Matrix products(width * count, rank), coordinates(width * count, rank + count);
    for (Index t = 0; t < count; ++t) {
      for (Index k = 0; k < rank; ++k) {
        products.col(k).segment(t * width, width) = moment(with_selected_[t * rank + k]);
      }
    }
    coordinates.leftCols(rank).noalias() =
        products * inverse_factor_.triangularView<Eigen::Upper>();
    const auto at = [&](Index t, Index k) {
      return coordinates.col(k).segment(t * width, width).array();
    };

    Eigen::Array<bool, Eigen::Dynamic, 1> unsure = levels < 0;
    Eigen::ArrayXd entry(width), inverse_pivot(width);
    gains.setZero();
    for (Index t = 0; t < count; ++t) {
      for (Index u = t; u < count; ++u) {
        const auto whole = moment(with_added_[t * count + u]).array();
        entry = whole;
        for (Index k = 0; k < rank + t; ++k) entry -= at(t, k) * at(u, k);
        if (u == t) {
          for (Index j = 0; j < width; ++j) {
            const bool exists = levels[j] > added_[t].power && whole[j] > 0;
            const bool trusted = entry[j] > trusted_share_ * whole[j];
            unsure[j] = unsure[j] || (exists && !trusted);
            inverse_pivot[j] = exists && trusted ? 1 / std::sqrt(entry[j]) : 0;
          }
          b.col(t).array() *= inverse_pivot;
          gains += b.col(t).cwiseAbs2();
        } else {
          at(u, rank + t) = entry * inverse_pivot;
          b.col(u).array() -= at(u, rank + t) * b.col(t).array();
        }
      }
    }
    return unsure;
  }

  const Block& block_;
  TensorModel model_;
  std::vector<Monomials> monomials_;  // For each power of the candidate, from 1.
  std::vector<Added> added_;
  std::vector<Moment> with_selected_;  // C'Z and C'C, row by row.
  std::vector<Moment> with_added_;
  Matrix inverse_factor_;
  Index moments_per_column_ = 0;
  bool single_;
  double trusted_share_;
};

}  // namespace

Scorer make_scorer(const TensorQuery& query, const Block& block) {
  require_rows(block, {query.response.size(), query.selected.rows()});
  require(query.degree >= 1, "the degree must be at least 1");
  return {1, [scorer = std::make_shared<TensorScorer>(query, block)](Index panel, Scratch& scratch,
                                                                     Eigen::Ref<Matrix> out) {
            scorer->score(panel, scratch, out);
          }};
}

}  // namespace singleindex
