#include <doctest/doctest.h>

#include <numeric>

#include "random.hpp"
#include "singleindex/base/cross.hpp"
#include "singleindex/penalized/hessian.hpp"
#include "singleindex/penalized/path.hpp"
#include "singleindex/search/ranks.hpp"

using namespace singleindex;

namespace {

Matrix standardized_columns(Matrix x) {
  for (auto column : x.colwise()) column = standardized(column, Vector::Ones(x.rows()));
  return x;
}

}  // namespace

TEST_CASE("the proximal map beats a fine grid, also where the problem is concave") {
  for (const Penalty& penalty : {Penalty{1}, Penalty{1, 1, 3.7}, Penalty{1, 0, 3, 0.1}}) {
    for (const double curvature : {0.1, 1.0}) {
      for (double score = -5; score < 5; score += 0.37) {
        const auto objective = [&](double b) {
          return (curvature * b / 2 - score) * b + penalty.value(b);
        };
        double least = kInfinity;
        for (double b = -60; b < 60; b += 0.01) least = std::min(least, objective(b));
        CHECK(objective(penalty.prox(score, curvature)) <= least + 1e-12);
      }
    }
  }
}

TEST_CASE("the Hessian solves alike on the columns' side and on the rows'") {
  for (const Index count : {5, 40}) {
    const Matrix columns = normal_matrix(12, count, 1);
    const Vector diagonal = Vector::LinSpaced(count, 0.5, 2), right = normal_matrix(count, 1, 2);
    const Eigen::LLT<Matrix> whole(columns.transpose() * columns + Matrix(diagonal.asDiagonal()));
    Hessian hessian = Hessian::from_columns(columns);
    REQUIRE(hessian.factorize(diagonal));
    CHECK(hessian.solve(right).isApprox(whole.solve(right), 1e-7));
    const Matrix hat = columns * whole.solve(columns.transpose());
    Indices all(count);
    std::iota(all.begin(), all.end(), 0);
    CHECK(hessian.leverage(columns, all).isApprox(hat.diagonal(), 1e-7));
    CHECK_FALSE(hessian.factorize(-100 * diagonal));
  }
}

TEST_CASE("a wide path meets its optimality conditions on every column") {
  const Matrix x = standardized_columns(normal_matrix(60, 700, 1));
  const Vector y = x.leftCols(3).rowwise().sum() + normal_matrix(60, 1, 2);
  const Problem problem(squared_error(y, Vector::Ones(60)));
  using Kind = PenaltyFamily::Kind;
  for (const Kind kind : {Kind::kLasso, Kind::kScad, Kind::kMcp}) {
    PathOptions options;
    options.penalty.kind = kind;
    options.alphas = Vector::LinSpaced(20, 0, -5).array().exp();
    options.relative = true;
    for (const PathPoint& point : penalized_path(matrix_source(x), problem, options)) {
      Vector coefs = Vector::Zero(x.cols());
      coefs(point.columns) = point.coefs;
      const Vector gradient = cross(x, y - x * coefs) / 60;
      double worst = 0;
      for (Index j = 0; j < x.cols(); ++j) {
        worst =
            std::max(worst, options.penalty.at(point.alpha, j, 1).violation(coefs[j], gradient[j]));
      }
      CHECK(worst < 2e-8);
    }
  }
}

TEST_CASE("a logistic path is optimal on classes that separate, with heavy-tailed columns") {
  const Matrix x = standardized_columns(normal_matrix(50, 600, 3).array().cube());
  const Vector y = (x.leftCols(9).rowwise().sum().array() > 0).cast<double>();
  PathOptions options;
  options.penalty.kind = PenaltyFamily::Kind::kLasso;
  options.penalty.l1_ratio = 0.2;
  options.alphas = Vector::LinSpaced(8, 0, -7).array().exp();
  const Problem problem(log_loss({y, Vector::Ones(50)}));
  for (const PathPoint& point : penalized_path(matrix_source(x), problem, options)) {
    Vector coefs = Vector::Zero(x.cols());
    coefs(point.columns) = point.coefs;
    const Eigen::ArrayXd eta = point.link.evaluate(x * coefs);
    const Vector gradient = cross(x, (y.array() - 1 / (1 + (-eta).exp())).matrix()) / 50;
    double worst = 0;
    for (Index j = 0; j < x.cols(); ++j) {
      worst =
          std::max(worst, options.penalty.at(point.alpha, j, 1).violation(coefs[j], gradient[j]));
    }
    CHECK(worst < 1e-4);
  }
}
