#include <doctest/doctest.h>

#include "random.hpp"
#include "singleindex/base/cross.hpp"
#include "singleindex/fit/refine.hpp"
#include "singleindex/penalized/hessian.hpp"
#include "singleindex/penalized/path.hpp"
#include "singleindex/screen/index_search.hpp"
#include "singleindex/screen/tensor_screen.hpp"

using namespace singleindex;

namespace {

Problem plain_problem(const Vector& y, Loss loss = {}) {
  return {y, Vector::Ones(y.size()), Matrix(y.size(), 0), loss, static_cast<double>(y.size())};
}

IndexSearchOptions search_options(const Matrix& x) {
  IndexSearchOptions options;
  options.effective_rows = x.rows();
  options.price = std::log(x.rows()) + 3 * std::log(x.cols());
  options.max_features = x.rows() / 3;
  options.highest_degree = std::clamp<Index>(x.rows() / 10, 1, 7);
  return options;
}

Indices sorted(Indices columns) {
  std::sort(columns.begin(), columns.end());
  return columns;
}

}  // namespace

TEST_CASE("the proximal map beats a fine grid, also where the problem is concave") {
  for (const Penalty& penalty : {Penalty{1}, Penalty{1, 1, 3.7}, Penalty{1, 0, 3, 0.1}}) {
    for (const double curvature : {0.1, 1.0}) {
      for (double pull = -5; pull < 5; pull += 0.37) {
        const auto objective = [&](double b) {
          return (curvature * b / 2 - pull) * b + penalty.value(b);
        };
        double least = kInfinity;
        for (double b = -60; b < 60; b += 0.01) least = std::min(least, objective(b));
        CHECK(objective(penalty.prox(pull, curvature)) <= least + 1e-12);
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
    CHECK(hessian.leverage(columns).isApprox(hat.diagonal(), 1e-7));
    CHECK_FALSE(hessian.factorize(-100 * diagonal));
  }
}

TEST_CASE("a wide path meets its optimality conditions on every column") {
  Matrix x = normal_matrix(60, 700, 1);
  for (Index j = 0; j < x.cols(); ++j) standardize(x.col(j), Vector::Ones(60), WildCells::kKeep, j);
  const Vector y = x.leftCols(3).rowwise().sum() + normal_matrix(60, 1, 2);
  using Kind = PenaltyFamily::Kind;
  for (const Kind kind : {Kind::kLasso, Kind::kScad, Kind::kMcp}) {
    PathOptions options;
    options.penalty.kind = kind;
    options.alphas = Vector::LinSpaced(20, 0, -5).array().exp();
    options.relative = true;
    for (const PathPoint& point : penalized_path(matrix_source(x), plain_problem(y), options)) {
      Vector coefs = Vector::Zero(x.cols());
      coefs(point.columns) = point.coefs;
      const Vector pulls = cross(x, y - x * coefs) / 60;
      double worst = 0;
      for (Index j = 0; j < x.cols(); ++j) {
        worst =
            std::max(worst, options.penalty.at(point.alpha, j, 1).violation(coefs[j], pulls[j]));
      }
      CHECK(worst < 2e-8);
    }
  }
}

TEST_CASE("a logistic path is optimal on classes that separate, with heavy-tailed columns") {
  Matrix x = normal_matrix(50, 600, 3).array().cube();
  for (Index j = 0; j < x.cols(); ++j) standardize(x.col(j), Vector::Ones(50), WildCells::kKeep, j);
  const Vector y = (x.leftCols(9).rowwise().sum().array() > 0).cast<double>();
  PathOptions options;
  options.penalty.kind = PenaltyFamily::Kind::kLasso;
  options.penalty.l1_ratio = 0.2;
  options.alphas = Vector::LinSpaced(8, 0, -7).array().exp();
  const Problem problem = plain_problem(y, {Loss::Kind::kLogistic});
  for (const PathPoint& point : penalized_path(matrix_source(x), problem, options)) {
    Vector coefs = Vector::Zero(x.cols());
    coefs(point.columns) = point.coefs;
    const Eigen::ArrayXd eta = point.link.evaluate(x * coefs);
    const Vector pulls = cross(x, (y.array() - 1 / (1 + (-eta).exp())).matrix()) / 50;
    double worst = 0;
    for (Index j = 0; j < x.cols(); ++j) {
      worst = std::max(worst, options.penalty.at(point.alpha, j, 1).violation(coefs[j], pulls[j]));
    }
    CHECK(worst < 1e-4);
  }
}

TEST_CASE("both screens find an even link, on several threads") {
  const Matrix x = normal_matrix(400, 3000, 1);
  const Vector y = (x.col(7) - x.col(2500)).cwiseAbs2() / 2 + 0.2 * normal_matrix(400, 1, 2);
  const BlockSource source = matrix_source(x, WildCells::kKeep, Context(3));
  CHECK(sorted(tensor_screen(source, y, 2, search_options(x)).support) == Indices{7, 2500});
  CHECK(sorted(index_search(source, plain_problem(y), y, search_options(x)).support) ==
        Indices{7, 2500});
}

TEST_CASE("on noise every start is spent and nothing is selected") {
  const Matrix x = normal_matrix(400, 600, 1);
  const Vector y = normal_matrix(400, 1, 2);
  const BlockSource source = matrix_source(x, WildCells::kLimit, Context(3));
  CHECK(index_search(source, plain_problem(y), y, search_options(x)).support.empty());
}

TEST_CASE("refinement recovers a noiseless index under each continuous loss") {
  const Matrix x = normal_matrix(200, 3, 1);
  const Eigen::Vector3d theta(2 / 3.0, -2 / 3.0, 1 / 3.0);
  const Vector z = x * theta;
  for (const double multiple : {0.0, 2.0}) {
    RefineOptions options;
    options.huber.multiple = multiple;
    const RefinedFit fit =
        refine(plain_problem(z + z.cwiseAbs2()), x, Eigen::Vector3d(1, -1, 0), options);
    CHECK((fit.theta - theta).norm() < 1e-6);
  }
}

TEST_CASE("degenerate inputs end with finite results") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const Index rows = 3 + seed * 7 % 40, cols = 1 + seed * 11 % 50;
    Matrix x = normal_matrix(rows, cols, seed);
    if (seed % 2) x = x.array().round();
    if (seed % 3 == 0) x.col(cols - 1) = x.col(0);
    if (seed % 5 == 0) x.col(cols / 2).setZero();
    const bool labels = seed % 4 == 1;
    const Vector y = labels ? Vector((x.col(0).array() > 0).cast<double>()) : x.col(0) * (seed % 7);
    const Problem problem =
        plain_problem(y, {labels ? Loss::Kind::kLogistic : Loss::Kind::kSquared});
    const BlockSource source = matrix_source(x, WildCells::kLimit);

    const IndexSearchResult found = index_search(source, problem, y, search_options(x));
    const Matrix selected = source.gather(found.support);
    CHECK(refine(problem, selected, found.theta, {}).eta.allFinite());
    CHECK(std::isfinite(
        tensor_screen(source, y, 1 + seed % 3, search_options(x)).path.back().criterion));
    PathOptions options;
    options.alphas = Eigen::Vector3d(1, 0.1, 0.01);
    options.relative = true;
    options.degree = 1 + seed % 3;
    CHECK(penalized_path(source, problem, options).back().coefs.allFinite());
  }
}
