#include "singleindex/model/fill.hpp"

#include <Eigen/Cholesky>
#include <map>

#include "singleindex/base/cholesky.hpp"
#include "singleindex/base/cross.hpp"

namespace singleindex {
namespace {

constexpr int kMaxRounds = 50;
// The root mean square change of the filled values, in standard deviations.
constexpr double kSettled = 1e-3;
// In standard deviations. A relation that the fills miss by more is an accident of the other rows.
constexpr double kMostShrinkage = 0.1;

// The rows that lack each set of columns.
using Patterns = std::map<Indices, Indices>;

Patterns patterns_of(const MatrixView& columns) {
  std::vector<Indices> lacking(columns.rows());
  for (Index j = 0; j < columns.cols(); ++j) {
    for (Index i = 0; i < columns.rows(); ++i) {
      if (std::isnan(columns(i, j))) lacking[i].push_back(j);
    }
  }
  Patterns patterns;
  for (Index i = 0; i < columns.rows(); ++i) {
    if (!lacking[i].empty()) patterns[lacking[i]].push_back(i);
  }
  return patterns;
}

// Moves each gap of centred columns to its conditional mean, whatever finite value it holds. Calls
// use(columns, rows, conditional covariance, the moves) for each pattern.
template <class Use>
void predict_gaps(const MatrixView& centred, const Patterns& patterns, const Matrix& covariance,
                  Use use) {
  const Matrix precision =
      covariance.llt().solve(Matrix::Identity(covariance.rows(), covariance.rows()));
  for (const auto& [gaps, rows] : patterns) {
    const Matrix conditional =
        precision(gaps, gaps).llt().solve(Matrix::Identity(length(gaps), length(gaps)));
    const Matrix slopes = precision(Eigen::placeholders::all, gaps) * conditional;
    const Matrix own = centred(rows, Eigen::placeholders::all);
    use(gaps, rows, conditional, Matrix(-own * slopes));
  }
}

// The prior shrinks each fill a little. That would break an exact linear relation among the
// columns, and a fit would then take its coefficients from the difference.
void restore_relations(Eigen::Ref<Matrix> columns, const Patterns& patterns, Vector complete) {
  for (const auto& pattern : patterns) complete(pattern.second).setZero();
  if (patterns.empty() || (complete.array() > 0).count() <= columns.cols()) return;
  const Eigen::RowVectorXd means = cross(columns, complete).transpose() / complete.sum();
  const Matrix products = gram(complete.cwiseSqrt().asDiagonal() * (columns.rowwise() - means));
  const Cholesky factor(products, Vector::Constant(columns.cols(), complete.sum()));
  if (factor.rank() == columns.cols()) return;
  const Matrix relations =
      Matrix::Identity(columns.cols(), columns.cols()) - gram(factor.inverse_root()) * products;
  for (const auto& [gaps, rows] : patterns) {
    const Matrix own = relations(gaps, Eigen::placeholders::all).transpose();
    const Cholesky solver(gram(own), Vector::Ones(length(gaps)));
    const Matrix to_moves = relations * own * gram(solver.inverse_root());
    for (const Index i : rows) {
      const Eigen::RowVectorXd moves = (means - columns.row(i)) * to_moves;
      if (moves.lpNorm<Eigen::Infinity>() < kMostShrinkage) columns(i, gaps) += moves;
    }
  }
}

}  // namespace

GapModel GapModel::fit(Eigen::Ref<Matrix> columns, const Vector& weights,
                       const SharedEffects& absorbed) {
  const Patterns patterns = patterns_of(columns);
  const Index size = columns.cols(), cells = columns.array().isNaN().count();
  columns = columns.array().isNaN().select(0, columns);
  const Vector root = weights.cwiseSqrt();
  const double total = weights.sum();
  // One row of a prior keeps the matrix definite.
  Matrix unseen = Matrix::Identity(size, size), centred;
  GapModel model;
  const auto measure = [&](bool within) {
    model.means = cross(columns, weights) / total;
    centred = root.asDiagonal() * (columns.rowwise() - model.means.transpose());
    if (within) Demeaning(absorbed, root, kSettled * kSettled).residualize(centred);
    model.covariance = (gram(centred) + unseen) / (total + 1 - (within ? absorbed->rank() : 0));
    centred.array().colwise() /= root.array();
  };
  for (int round = 0; round < kMaxRounds; ++round) {
    measure(absorbed != nullptr && absorbed->rank() < total);
    unseen.setIdentity();
    double moved = 0;
    predict_gaps(centred, patterns, model.covariance,
                 [&](const Indices& gaps, const Indices& rows, const Matrix& conditional,
                     const Matrix& moves) {
                   columns(rows, gaps) += moves;
                   unseen(gaps, gaps) += weights(rows).sum() * conditional;
                   moved += moves.squaredNorm();
                 });
    if (round > 0 && moved <= square(kSettled) * cells) break;
  }
  restore_relations(columns, patterns, weights);
  measure(false);
  return model;
}

Vector GapModel::fill(Eigen::Ref<Matrix> columns, const Vector& loadings) const {
  require(means.size() == columns.cols() && loadings.size() == columns.cols() &&
              covariance.rows() == columns.cols() && covariance.cols() == columns.cols(),
          "the moments and the loadings must match the columns");
  const Patterns patterns = patterns_of(columns);
  Vector variances = Vector::Zero(columns.rows());
  if (patterns.empty()) return variances;
  columns = columns.array().isNaN().select(means.transpose().replicate(columns.rows(), 1), columns);
  predict_gaps(Matrix(columns.rowwise() - means.transpose()), patterns, covariance,
               [&](const Indices& gaps, const Indices& rows, const Matrix& conditional,
                   const Matrix& moves) {
                 columns(rows, gaps) += moves;
                 const Vector own = loadings(gaps);
                 variances(rows).setConstant(own.dot(conditional * own));
               });
  return variances;
}

bool has_gaps(const Variables& variables) {
  return std::any_of(variables.begin(), variables.end(),
                     [](const Variable& variable) { return variable.gaps != nullptr; });
}

Variables completed(Variables variables, const Problem& problem) {
  if (!has_gaps(variables)) return variables;
  const Index width = width_of(variables);
  Matrix columns(problem.rows(), width + problem.controls.cols());
  write_values(variables, columns);
  columns.rightCols(problem.controls.cols()) = problem.controls;
  const auto each_with_gaps = [&](auto use) {
    Index first = 0;
    for (Variable& variable : variables) {
      if (variable.gaps) use(variable, columns.middleCols(first, variable.width()));
      first += variable.width();
    }
  };
  each_with_gaps([](const Variable& variable, auto own) {
    own(*variable.gaps, Eigen::placeholders::all).setConstant(kGap);
  });
  GapModel::fit(columns, problem.weights(), problem.absorbed);
  each_with_gaps(
      [](Variable& variable, auto own) { variable.values = std::make_shared<Matrix>(own); });
  return variables;
}

}  // namespace singleindex
