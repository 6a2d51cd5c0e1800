#include <doctest/doctest.h>

#include <Eigen/LU>

#include "random.hpp"
#include "singleindex/base/cross.hpp"
#include "singleindex/model/linearization.hpp"
#include "singleindex/model/refine.hpp"

using namespace singleindex;

namespace {

constexpr Index kRows = 120;

Indices clusters_of(Index rows) {
  Indices labels(rows);
  for (Index i = 0; i < rows; ++i) labels[i] = i < 40 ? i % 8 : i % 13;
  return labels;
}

// Two indices and two controls, fitted at directions that are not the best.
struct Example {
  explicit Example(const std::string& loss, Tails tails = Tails::kLinear)
      : problem(make_family(loss, {response(loss), Vector::LinSpaced(kRows, 0.5, 1.5)}),
                normal_matrix(kRows, 2, 3)) {
    const Variables all = variables_of(normal_matrix(kRows, 5, 1));
    const std::vector<Term> terms{
        Term({all[0], all[1], all[2]}, Eigen::Vector3d(1, -2, 0.5), {3, tails}, kRows),
        Term({all[3], all[4]}, Eigen::Vector2d(1, 0.7), {2, tails}, kRows)};
    model = Model::fit(problem, terms, Vector::Constant(kRows, problem.family->start()));
  }

  static Vector response(const std::string& loss) {
    const Matrix x = normal_matrix(kRows, 5, 1);
    const Vector y = (x.col(0) - x.col(1)).array().tanh().matrix() +
                     (x.col(3) + x.col(4)).cwiseAbs2() / 4 + 0.7 * normal_matrix(kRows, 1, 2);
    return loss == "log_loss" ? Vector((y.array() > 0.5).cast<double>()) : y;
  }

  // The predictor with the parameters moved, and nothing refitted.
  Vector eta(const Jacobian& jacobian, const Vector& step) const {
    Vector sum = problem.controls * (model.control_coefs + step.head(2));
    Index linear = 2, turn = model.linear_size();
    for (Index t = 0; t < length(model.terms); ++t) {
      Term term = model.terms[t];
      const Matrix& basis = jacobian.tangent_bases[t];
      const Vector change = basis * step.segment(turn, basis.cols());
      for (Index j = 0; j < term.size(); ++j)
        term.z += change[j] * term.variables[j].values->col(0);
      term.link.coefs += step.segment(linear, term.link.coefs.size());
      sum += term.link.evaluate(term.z);
      linear += term.link.coefs.size();
      turn += basis.cols();
    }
    return sum;
  }

  Problem problem;
  Model model;
};

}  // namespace

TEST_CASE("the Jacobian matches central differences, for each kind of tail") {
  for (const Tails tails : {Tails::kPolynomial, Tails::kLinear, Tails::kFenced, Tails::kQuick}) {
    const Example at("squared_error", tails);
    const Jacobian jacobian(at.problem, at.model);
    REQUIRE(jacobian.values.cols() == 2 + 4 + 3 + 2 + 1);
    for (Index k = 0; k < jacobian.values.cols(); ++k) {
      const Vector step = 1e-6 * Vector::Unit(jacobian.values.cols(), k);
      const Vector difference = (at.eta(jacobian, step) - at.eta(jacobian, -step)) / 2e-6;
      CHECK((difference - jacobian.values.col(k)).norm() < 1e-4);
    }
  }
}

TEST_CASE("the linearisation has the deviance's gradient, which a refit takes to zero") {
  for (const std::string loss : {"squared_error", "huber", "log_loss"}) {
    Example at(loss, Tails::kPolynomial);
    if (const SharedFamily scaled = at.problem.family->rescaled(at.model.eta)) {
      at.problem.family = scaled;
      at.model = at.model.with(at.problem, at.model.last());
    }
    const auto gradient = [&] {
      const Jacobian jacobian(at.problem, at.model);
      Vector turns(3);
      for (Index k = 0; k < 3; ++k) {
        const Vector step = 1e-6 * Vector::Unit(12, 9 + k);
        turns[k] = at.problem.deviance(at.eta(jacobian, step)) -
                   at.problem.deviance(at.eta(jacobian, -step));
      }
      return Vector(turns / 2e-6);
    };
    const Linearization near = at.model.linearize(at.problem);
    const Vector before = gradient();
    CHECK(before.isApprox(-2 * cross(near.jacobian.values, near.residual).bottomRows(3), 1e-6));
    at.model = at.model.refit(at.problem, 200);
    CHECK(at.model.stop == Stop::kConverged);
    CHECK(gradient().norm() < 0.01 * before.norm());
  }
}

TEST_CASE("a fit that runs out of steps says so") {
  const Example at("squared_error");
  CHECK(at.model.refit(at.problem, 1).stop == Stop::kIterationLimit);
}

TEST_CASE("a failed line search is not convergence") {
  // Its derivatives lead to the response, but its deviance rises that way.
  struct Misleading : Family {
    using Family::Family;
    Traits traits() const override { return {}; }
    Vector deviance(const Vector& eta) const override {
      return 100 - (response() - eta).array().square();
    }
    Derivatives derivatives(const Vector& eta) const override {
      return {response() - eta, Vector::Ones(rows()), Vector::Ones(rows())};
    }
    bool quadratic() const override { return true; }
  };
  Example at("squared_error");
  at.problem.family =
      std::make_shared<Misleading>(FamilyData{at.problem.family->response(), at.problem.weights()});
  const Model start = at.model.with(at.problem, at.model.last());
  CHECK(start.refit(at.problem, 50).stop == Stop::kLineSearchFailed);
}

TEST_CASE("refinement recovers a noiseless index under each continuous loss") {
  const Matrix x = normal_matrix(200, 3, 1);
  const Eigen::Vector3d theta(2 / 3.0, -2 / 3.0, 1 / 3.0);
  const Vector z = x * theta;
  for (const std::string loss : {"squared_error", "huber"}) {
    const Problem problem(make_family(loss, {z + z.cwiseAbs2(), Vector::Ones(200)}));
    const Fit fit = refine(problem, variables_of(x), Eigen::Vector3d(1, -1, 0), {});
    CHECK((fit.model.last().theta - theta).norm() < 1e-6);
  }
}

TEST_CASE("whitening has the transpose that it claims, and the variance that passes assume") {
  Vector residual = normal_matrix(kRows, 1, 1), walk = normal_matrix(kRows, 1, 2);
  for (Index i = 1; i < kRows; ++i) residual[i] += 0.7 * residual[i - 1] + (i % 13 == 0) * 6;
  for (Index i = 1; i < kRows; ++i) walk[i] += 0.5 * walk[i - 1];
  walk = (walk.array() - walk.mean()).matrix().normalized() * std::sqrt(kRows);
  for (const SharedDependence& rows : {clustered_rows(clusters_of(kRows)), autoregressive_rows()}) {
    const Whitening by = rows->estimate(residual.array() - residual.mean());
    REQUIRE(by.parameter > 0);
    Matrix w = Matrix::Identity(kRows, kRows), transposed = w;
    rows->whiten(by, w);
    rows->whiten_transposed(by, transposed);
    CHECK(transposed.isApprox(w.transpose()));
    const double assumed = by.variance.base + by.variance.slope * rows->roughness(walk);
    CHECK((w * walk).squaredNorm() / kRows == doctest::Approx(assumed).epsilon(0.05));
    CHECK(rows->pool(walk.cwiseAbs2()).sum() == doctest::Approx(kRows));
  }
}

TEST_CASE("whitening in two steps has the transpose and the likelihood that it claims") {
  Indices periods(kRows);
  Vector residual = normal_matrix(kRows, 1, 1);
  for (Index i = 0; i < kRows; ++i) {
    periods[i] = i / 4;
    residual[i] += 2 * std::sin(periods[i] / 3.0) + 3 * (clusters_of(kRows)[i] == 2);
  }
  residual.array() -= residual.mean();
  for (const SharedDependence& rows :
       {serial_rows(), rows_in_periods(periods), two_way_rows(periods, clusters_of(kRows))}) {
    const Whitening by = rows->estimate(residual);
    REQUIRE(by.second_parameter > 0);
    Matrix w = Matrix::Identity(kRows, kRows), transposed = w;
    rows->whiten(by, w);
    rows->whiten_transposed(by, transposed);
    CHECK(transposed.isApprox(w.transpose()));
    const double squares = (w * residual).squaredNorm() / residual.squaredNorm();
    const double misfit = kRows * (squares - 1) - 2 * std::log(std::abs(w.determinant()));
    CHECK(by.misfit == doctest::Approx(misfit).epsilon(0.05));
  }
}

TEST_CASE("a spline reproduces a cubic, and its derivatives match its differences") {
  const Vector z = normal_matrix(kRows, 1, 1).array().exp();
  Link link = place_spline(z, 9, Tails::kLinear);
  REQUIRE(link.degree() == 9);
  const Vector inside = Vector::LinSpaced(400, link.joins.lower, link.joins.upper);
  const Vector cubic = inside.array().cube() - 2 * inside.array();
  Matrix terms(400, 10);
  link.basis(inside, 0, terms);
  link.coefs = Cholesky(gram(terms)).solve(cross(terms, cubic));
  CHECK(link.evaluate(inside).isApprox(cubic, 1e-8));
  link.coefs = normal_matrix(10, 1, 2);
  link.held = link.joins.widened(0.1);
  const Vector at = Vector::LinSpaced(400, -2.01, 9), step = Vector::Constant(400, 1e-7);
  for (const int order : {0, 1}) {
    const Vector change = link.evaluate(at + step, order) - link.evaluate(at - step, order);
    link.basis(at, order + 1, terms);
    CHECK((change / 2e-7).isApprox(link.evaluate(at, order + 1), 1e-5));
    CHECK((terms * link.coefs).isApprox(link.evaluate(at, order + 1)));
  }
}

TEST_CASE("whitening undoes the covariance of a random intercept") {
  const Indices labels = clusters_of(kRows);
  const Matrix shared = Matrix::NullaryExpr(
      kRows, kRows, [&](Index i, Index j) { return (i == j) + 2.5 * (labels[i] == labels[j]); });
  Matrix w = Matrix::Identity(kRows, kRows);
  clustered_rows(labels)->whiten({2.5, 1, 0, {}}, w);
  CHECK((w * shared * w.transpose()).isIdentity(1e-10));
}
