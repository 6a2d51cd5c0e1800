#include "singleindex/search/confounders.hpp"

#include <cmath>

#include "singleindex/base/cholesky.hpp"
#include "singleindex/base/cross.hpp"
#include "singleindex/pass/pool.hpp"
#include "singleindex/search/entry_test.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

// The forward selection for one control. Vectors are scaled by the root weights.
class Predictor {
 public:
  // `own` is the control's part outside all other terms.
  explicit Predictor(const Vector& own)
      : own_(own.normalized()), residual_(own_), basis_(own.size(), 0) {}

  const Vector& residual() const { return residual_; }
  const Indices& chosen() const { return chosen_; }
  bool exact() const { return residual_.squaredNorm() < kDistinct; }

  // Takes the candidates that pass, best first. `outside` is their part outside all terms, the
  // control included, `along` their products with its own part, and `squares` their whole size.
  // Returns whether it took any.
  bool extend(const Indices& candidates, Matrix outside, const Vector& along, const Vector& squares,
              const Dependence& rows, double critical_value, Index most) {
    outside.noalias() += own_ * along.transpose();
    if (basis_.cols() > 0) outside.noalias() -= basis_ * cross(basis_, outside);
    const Index before = length(chosen_);
    Eigen::ArrayXd least = kDistinct * squares;
    while (length(chosen_) <= most && !exact()) {
      const Eigen::ArrayXd sizes = outside.colwise().squaredNorm();
      const Eigen::ArrayXd gains =
          (sizes > least).select(cross(outside, residual_).array().square() / sizes, 0);
      Index best;
      const double share = gains.maxCoeff(&best) / residual_.squaredNorm();
      if (-residual_.size() * std::log1p(-std::min(share, 1.0)) < critical_value) break;
      least[best] = kInfinity;
      const Vector axis = outside.col(best).normalized();
      Vector rest = residual_ - axis.dot(residual_) * axis;
      if (!rows.independent() && pooled_statistic(rows, axis, rest) < critical_value) continue;
      residual_ = std::move(rest);
      basis_.conservativeResize(Eigen::NoChange, basis_.cols() + 1);
      basis_.rightCols(1) = axis;
      outside.noalias() -= axis * cross(axis, outside);
      chosen_.push_back(candidates[best]);
    }
    return length(chosen_) > before;
  }

 private:
  double pooled_statistic(const Dependence& rows, const Vector& axis, const Vector& rest) const {
    double least = kInfinity;
    for (const Dependence* pooling : rows.poolings()) {
      const Vector scores = pooling->pool(axis.cwiseProduct(rest));
      const double squared = square(axis.dot(residual_)) / (scores.squaredNorm() + kExactFit);
      least = std::min(least, from_t(squared, scores.size() - 1));
    }
    return least;
  }

  Vector own_, residual_;
  Matrix basis_;
  Indices chosen_;
};

}  // namespace

Confounders find_confounders(const Source& source, const Fit& fit, double critical_value,
                             Index most_columns) {
  const Problem& problem = fit.problem;
  const Variables variables = fit.model.variables();
  const Vector& root = problem.family->root_weights();
  const Index count = problem.controls.cols();
  Matrix terms(problem.rows(), count + 1 + width_of(variables));
  terms.leftCols(count + 1) << problem.controls, Vector::Ones(problem.rows());
  write_values(variables, terms.rightCols(width_of(variables)));
  const auto weigh = [&](Matrix& columns) {
    columns.array().colwise() *= root.array();
    if (problem.absorbed) Demeaning(problem.absorbed, root, kExactFit).residualize(columns);
  };
  weigh(terms);
  // Gains are measured against all the rows, though fixed effects have used some up.
  critical_value /= 1 - static_cast<double>(problem.absorbed_rank()) / problem.rows();
  const Matrix inverse = gram(Cholesky(gram(terms)).inverse_root());
  const Matrix duals = terms * inverse;

  std::vector<Predictor> predictors;
  Indices open;
  for (Index k = 0; k < count; ++k) {
    predictors.emplace_back(duals.col(k));
    if (!duals.col(k).isZero(0)) open.push_back(k);
  }
  ColumnPool pool(source);
  for (Index keep = tuning::kLeaders; !open.empty(); keep *= 2) {
    ProductQuery query{{keep}, Matrix(problem.rows(), length(open)), {}};
    for (Index k = 0; k < length(open); ++k) {
      query.vectors.col(k) = root.cwiseProduct(predictors[open[k]].residual().normalized());
    }
    const Ranking ranking = source.rank(std::move(query));
    Indices still, wanted;
    std::vector<Indices> lists(open.size());
    for (Index k = 0; k < length(open); ++k) {
      // Standardised columns have norm sqrt(n), so a score is about a t statistic. It understates
      // that of a column which the terms partly explain.
      const std::vector<Candidate>& leaders = ranking.leaders[k];
      Indices& candidates = lists[k];
      for (const Candidate& leader : leaders) {
        const bool near = tuning::kDoubt * square(leader.score) > critical_value;
        if (near || !predictors[open[k]].chosen().empty()) candidates.push_back(leader.column);
      }
      wanted.insert(wanted.end(), candidates.begin(), candidates.end());
    }
    // Controls often share their candidates, so each is projected once.
    wanted = sorted(std::move(wanted));
    pool.hold(wanted);
    Matrix outside(problem.rows(), length(wanted));
    write_values(pool.variables(wanted, Outliers::kAsMeasured), outside);
    weigh(outside);
    const Matrix with_duals = cross(outside, duals.leftCols(count));
    const Vector squares = outside.colwise().squaredNorm();
    outside.noalias() -= duals * cross(terms, outside);

    for (Index k = 0; k < length(open); ++k) {
      if (lists[k].empty()) continue;
      Indices at;
      for (const Index column : lists[k]) {
        at.push_back(std::lower_bound(wanted.begin(), wanted.end(), column) - wanted.begin());
      }
      Predictor& predictor = predictors[open[k]];
      const bool grew =
          predictor.extend(lists[k], outside(Eigen::placeholders::all, at),
                           with_duals(at, open[k]) / duals.col(open[k]).norm(), squares(at),
                           *problem.dependence, critical_value, most_columns);
      if (grew && length(predictor.chosen()) <= most_columns && !predictor.exact()) {
        still.push_back(open[k]);
      }
    }
    open = std::move(still);
  }

  Confounders found;
  for (Index k = 0; k < count; ++k) {
    const Indices& chosen = predictors[k].chosen();
    if (length(chosen) > most_columns || (!chosen.empty() && predictors[k].exact())) {
      found.dense.push_back(k);
    } else {
      found.columns.insert(found.columns.end(), chosen.begin(), chosen.end());
    }
  }
  found.columns = sorted(std::move(found.columns));
  return found;
}

}  // namespace singleindex
