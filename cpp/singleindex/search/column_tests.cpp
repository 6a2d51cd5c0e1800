#include "singleindex/search/column_tests.hpp"

#include <cmath>
#include <numeric>

#include "singleindex/base/cross.hpp"
#include "singleindex/base/tails.hpp"
#include "singleindex/model/linearization.hpp"
#include "singleindex/search/options.hpp"
#include "singleindex/search/permutation.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

// Up to this chi-squared, which has a tail of 0.1%, the normal approximation is close enough.
constexpr double kNormalRange = 10.83;
// If the residuals' skewness and excess kurtosis are under this, it is close everywhere.
constexpr double kNearlyNormal = 0.25;
// Past this chi-squared, which has a tail of 2.5%, a column is taken to change the variance.
constexpr double kUnequal = 5;
constexpr Index kCellsAtOnce = Index{1} << 22;

class Tester {
 public:
  Tester(const Source& source, const Problem& problem, bool bends)
      : source_(source),
        problem_(problem),
        near_(problem, Model::constant(problem)),
        residual_(near_.outside(near_.residual)),
        terms_(1 + bends) {
    const double free = problem.rows() - near_.factor.rank() - problem.absorbed_rank();
    const bool scaled = problem.family->traits().additive || !problem.dependence->independent();
    variance_ = scaled ? std::max(residual_.squaredNorm() / std::max(free, 1.0), kExactFit) : 1;
    // The mean of a label decides its variance.
    const auto y = problem.family->response().array();
    free_variance_ =
        problem.dependence->independent() && (y > y.minCoeff() && y < y.maxCoeff()).any();
    if (free_variance_ && near_.factor.rank() > 1) fit_variances();
  }

  bool controls_change_variance() const { return variances_.size() > 0; }

  ColumnTests by_pass() const { return by_pass(residual_, variance_); }

  // Breusch and Pagan's statistic for each column.
  Vector on_squares() const {
    if (!free_variance_) return Vector::Zero(source_.cols());
    const Vector squares = near_.outside(residual_.cwiseAbs2());
    return by_pass(squares, squares.squaredNorm() / squares.size() + kExactFit).statistics;
  }

  bool looks_normal() const {
    const Eigen::ArrayXd z = residual_ / std::sqrt(residual_.squaredNorm() / residual_.size());
    return std::abs(z.cube().mean()) < kNearlyNormal &&
           std::abs(z.square().square().mean() - 3) < kNearlyNormal;
  }

  void test(const Indices& columns, ColumnTests& out) const {
    const Index step = std::max<Index>(kCellsAtOnce / problem_.rows(), 1);
    for (Index first = 0; first < length(columns); first += step) {
      const Indices some(columns.begin() + first,
                         columns.begin() + std::min(first + step, length(columns)));
      const Matrix raw = source_.gather(some);
      static constexpr Index kGroup = 24;
      source_.context().for_each(
          (raw.cols() + kGroup - 1) / kGroup, 100 * kGroup * raw.rows(), [&](Index group, int) {
            const Index start = group * kGroup, count = std::min(kGroup, raw.cols() - start);
            test_group(raw.middleCols(start, count), &some[start], out);
          });
    }
  }

 private:
  // By the controls, if Breusch and Pagan's test finds that they matter.
  void fit_variances() {
    const Vector squares = residual_.cwiseAbs2() / (residual_.cwiseAbs2().mean() + kExactFit);
    const Vector& root = near_.working.root;
    const Vector weighed = near_.working.weighed(squares.array() - 1),
                 left = near_.outside(weighed);
    const double statistic = root.size() * (1 - left.squaredNorm() / weighed.squaredNorm());
    if (on_one_freedom(statistic, near_.factor.rank() - 1) > kUnequal)
      variances_ = (weighed - left).cwiseQuotient(root).array() + 1;
  }

  ColumnTests by_pass(const Vector& residual, double variance) const {
    ParabolaQuery query{
        {0, true}, residual, near_.jacobian.values * near_.factor.inverse_root().transpose()};
    near_.working.weigh_transposed(query.scores);
    near_.working.weigh_transposed(query.projections);
    const Matrix scores = source_.rank(std::move(query)).scores;
    const Vector gains = scores.leftCols(terms_).rowwise().sum();
    return {gains, gains / variance, scores.col(2).cwiseMin(terms_)};
  }

  // The variance of u's score over the classical one: the robust one if that is clearly larger than
  // the controls predict. Using it always would leave a rare allele no power.
  double inflation(const Vector& u) const {
    if (!free_variance_) return 1;
    Eigen::ArrayXd squares = (residual_ - u.dot(residual_) * u).cwiseAbs2();
    squares = squares / (squares.mean() + kExactFit) - 1;
    double predicted = 1;
    if (controls_change_variance()) {
      predicted = std::max(u.cwiseAbs2().dot(variances_), square(tuning::kLeastSpread));
      squares += 1 - variances_.array();
    }
    const Eigen::ArrayXd shares = u.array().square() - 1.0 / u.size();
    const double excess = (shares * squares).sum();
    const double error = std::sqrt(shares.square().sum() * squares.square().mean());
    return excess > std::sqrt(kUnequal) * error ? predicted + excess : predicted;
  }

  void test_group(const MatrixView& raw, const Index* columns, ColumnTests& out) const {
    Matrix u(raw.rows(), terms_ * raw.cols());
    for (Index j = 0; j < raw.cols(); ++j) {
      auto x = u.col(terms_ * j) = raw.col(j);
      source_.options().scaling(x, source_.weights(), columns[j]).apply(x);
      if (terms_ == 2) u.col(2 * j + 1) = x.cwiseAbs2();
    }
    const Vector squares = u.colwise().squaredNorm();
    near_.working.weigh(u);
    const Matrix root = near_.factor.inverse_root();
    u -= near_.jacobian.values * (root.transpose() * (root * cross(near_.jacobian.values, u)));
    for (Index j = 0; j < raw.cols(); ++j) {
      double gain = 0, statistic = 0, freedom = 0;
      for (Index k = terms_ * j; k < terms_ * (j + 1); ++k) {
        if (k > terms_ * j) u.col(k) -= u.col(k - 1).dot(u.col(k)) * u.col(k - 1);
        const double size = u.col(k).squaredNorm();
        u.col(k) *= size > kDistinct * squares[k] ? 1 / std::sqrt(size) : 0;
        if (!(size > kDistinct * squares[k])) continue;
        ++freedom;
        gain += square(u.col(k).dot(residual_));
        statistic += statistic_of(u.col(k));
      }
      out.gains[columns[j]] = gain;
      out.statistics[columns[j]] = statistic;
      out.freedom[columns[j]] = freedom;
    }
  }

  // For a unit vector outside the controls.
  double statistic_of(const Vector& u) const {
    const Dependence& rows = *problem_.dependence;
    const double gain = square(u.dot(residual_));
    if ((rows.independent() || rows.known()) && problem_.weights().isOnes()) {
      const double classical = gain / variance_;
      if (classical < kNormalRange / 2) return classical / inflation(u);
      // The permutation distribution gives the shape of the tail, and the model its scale.
      const Vector& root = near_.working.root;
      const Vector a = u.cwiseQuotient(root), b = residual_.cwiseProduct(root);
      const double spread = (a.array() - a.mean()).square().mean() * b.squaredNorm();
      return permutation_statistic(a, b) * spread / variance_ / inflation(u);
    }
    // The units' own scores give the variance. That never overstates the tail.
    const double kept = 1 - (problem_.absorbed ? problem_.absorbed->crossed_rank() : 0) /
                                static_cast<double>(u.size());
    double least = kInfinity;
    for (const Dependence* pooling : rows.poolings()) {
      least = std::min(least,
                       gain / (pooling->pool(u.cwiseProduct(residual_)).squaredNorm() + kExactFit));
    }
    return kept * least;
  }

  const Source& source_;
  const Problem& problem_;
  Linearization near_;
  Vector residual_;
  Index terms_;
  double variance_;
  Vector variances_;  // Of each row, with mean 1; or empty.
  bool free_variance_;
};

}  // namespace

ColumnTests column_tests(const Source& source, Problem problem, bool bends) {
  require(problem.rows() == source.rows(), "there must be one response for each row");
  problem.whitens = true;
  const Tester tester(source, problem, bends);
  Indices columns;
  ColumnTests found{Vector::Zero(source.cols()), Vector::Zero(source.cols()),
                    Vector::Zero(source.cols())};
  if (problem.dependence->independent() && !problem.absorbed && problem.weights().isOnes() &&
      problem.family->quadratic() && !tester.controls_change_variance()) {
    found = tester.by_pass();
    const double bar = tester.looks_normal() ? kInfinity : kNormalRange;
    const Vector unequal = tester.on_squares();
    for (Index j = 0; j < source.cols(); ++j) {
      if (found.statistics[j] > (unequal[j] > kUnequal ? kUnequal / 2 : bar)) columns.push_back(j);
    }
  } else {
    columns.resize(source.cols());
    std::iota(columns.begin(), columns.end(), 0);
  }
  tester.test(columns, found);
  return found;
}

}  // namespace singleindex
