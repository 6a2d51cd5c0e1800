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
  // control included, and `whole` all of them. Returns whether it took any.
  bool extend(const Indices& candidates, Matrix outside, const Matrix& whole,
              const Dependence& rows, double critical_value, Index most) {
    outside.noalias() += own_ * cross(own_, whole);
    outside -= basis_ * cross(basis_, outside);
    const Index before = length(chosen_);
    Eigen::ArrayXd least = kDistinct * whole.colwise().squaredNorm();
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
      outside -= axis * cross(axis, outside);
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
  const Term& term = fit.model.last();
  const Vector& root = problem.family->root_weights();
  const Index count = problem.controls.cols();
  Matrix terms(problem.rows(), count + 1 + term.size());
  terms.leftCols(count + 1) << problem.controls, Vector::Ones(problem.rows());
  for (Index j = 0; j < term.size(); ++j) terms.col(count + 1 + j) = *term.variables[j].values;
  terms.array().colwise() *= root.array();
  const Matrix inverse = gram(Cholesky(gram(terms)).inverse_root());
  const Matrix duals = terms * inverse;

  std::vector<Predictor> predictors;
  Indices open;
  for (Index k = 0; k < count; ++k) {
    predictors.emplace_back(duals.col(k));
    open.push_back(k);
  }
  ColumnPool pool(source);
  for (Index keep = tuning::kLeaders; !open.empty(); keep *= 2) {
    ProductQuery query{{keep}, Matrix(problem.rows(), length(open)), {}};
    for (Index k = 0; k < length(open); ++k) {
      query.vectors.col(k) = root.cwiseProduct(predictors[open[k]].residual().normalized());
    }
    const Ranking ranking = source.rank(std::move(query));
    Indices still;
    for (Index k = 0; k < length(open); ++k) {
      // Standardised columns have norm sqrt(n), so a score is about a t statistic. It understates
      // that of a column which the terms partly explain.
      const std::vector<Candidate>& leaders = ranking.leaders[k];
      Indices candidates;
      for (const Candidate& leader : leaders) {
        const bool near = tuning::kDoubt * square(leader.score) > critical_value;
        if (near || !predictors[open[k]].chosen().empty()) candidates.push_back(leader.column);
      }
      if (candidates.empty()) continue;
      pool.hold(candidates);
      Matrix whole(problem.rows(), length(candidates));
      for (Index j = 0; j < whole.cols(); ++j) {
        whole.col(j) =
            root.cwiseProduct(*pool.variable(candidates[j], Outliers::kAsMeasured).values);
      }
      Predictor& predictor = predictors[open[k]];
      const bool grew = predictor.extend(candidates, whole - duals * cross(terms, whole), whole,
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
    if (length(chosen) > most_columns || predictors[k].exact()) {
      found.dense.push_back(k);
    } else {
      found.columns.insert(found.columns.end(), chosen.begin(), chosen.end());
    }
  }
  found.columns = sorted(std::move(found.columns));
  return found;
}

}  // namespace singleindex
