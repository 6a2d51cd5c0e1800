#include "singleindex/fit/link_fit.hpp"

#include <algorithm>
#include <cmath>

#include "singleindex/base/cholesky.hpp"
#include "singleindex/base/cross.hpp"

namespace singleindex {
namespace {

// Mean squared error, on a standardised response, below which fits count as equally exact.
constexpr double kExactFit = 1e-13;
constexpr int kMaxReweightings = 50;
constexpr int kMaxHalvings = 20;
// Odds are believed up to this many times the number of rows.
constexpr double kOddsPerRow = 20;

// The Gram matrix of [design, working response] under the loss's quadratic at eta.
Matrix normal_equations(const Problem& problem, const MatrixView& design, const Vector& eta,
                        Matrix& scaled) {
  const auto [curvature, residual] = problem.loss.quadratic(problem.response, eta);
  const Vector root = curvature.cwiseProduct(problem.weights).cwiseSqrt();
  scaled.resize(design.rows(), design.cols() + 1);
  scaled.leftCols(design.cols()) = root.asDiagonal() * design;
  scaled.col(design.cols()) = root.cwiseProduct(eta + residual);
  Matrix products = gram(scaled);
  products.diagonal().head(design.cols()).array() += problem.loss.ridge();
  return products;
}

// Nested models share one factorisation: each further coordinate lowers the deviance by its square.
Index choose_degree(const Problem& problem, const Vector& coordinates, double total,
                    const DegreeChoice& choice) {
  const Index constant = problem.controls.cols();
  Index best = choice.lowest;
  double least = kInfinity;
  for (Index degree = choice.lowest; constant + degree < coordinates.size(); ++degree) {
    const double left = total - coordinates.head(constant + degree + 1).squaredNorm();
    const double value = problem.misfit(left) + choice.price * degree;
    if (value < least) {
      least = value;
      best = degree;
    }
  }
  return best;
}

}  // namespace

Problem::Problem(Vector y, Vector row_weights, Matrix linear_terms, Loss row_loss,
                 double criterion_rows, Context how)
    : response(std::move(y)),
      weights(std::move(row_weights)),
      controls(std::move(linear_terms)),
      loss(row_loss),
      effective_rows(criterion_rows),
      context(std::move(how)) {
  require(rows() > 0 && weights.size() == rows() && controls.rows() == rows(),
          "the response, weights and controls must have the same rows");
}

double Problem::misfit(double deviance) const {
  const double mean = deviance / rows();
  if (loss.kind == Loss::Kind::kSquared)
    return effective_rows * std::log(std::max(mean, kExactFit));
  return effective_rows * mean / std::max(loss.dispersion, kExactFit);
}

double Problem::dispersion(double deviance) const {
  const double mean = loss.kind == Loss::Kind::kSquared ? deviance / rows() : loss.dispersion;
  return std::max(mean, kExactFit) * rows() / effective_rows;
}

void link_design(const Problem& problem, const LinkFit& fit, Eigen::Ref<Matrix> out) {
  const Index first = problem.controls.cols();
  out.leftCols(first) = problem.controls;
  fit.link.basis(fit.z, 0, out.rightCols(out.cols() - first));
  const Indices& only = fit.shape.only_degrees;
  for (Index k = 1; k <= fit.link.degree() && !only.empty(); ++k) {
    if (std::find(only.begin(), only.end(), k) == only.end()) out.col(first + k).setZero();
  }
}

LinkFit fit_link(const Problem& problem, Vector z, Shape shape, const Vector& eta,
                 const DegreeChoice* choice) {
  LinkFit fit{shape, place_link(z, shape.degree, shape.tails), {}, std::move(z), eta, kInfinity};
  if (!shape.only_degrees.empty()) {
    fit.link.center = 0;
    fit.link.scale = 1;
  }
  const Index controls = problem.controls.cols();
  Matrix design(problem.rows(), controls + shape.degree + 1), scaled;
  link_design(problem, fit, design);
  const auto objective = [&](const Vector& coefs) {
    fit.eta.noalias() = design.leftCols(coefs.size()) * coefs;
    return problem.loss.deviance(problem.response, fit.eta, problem.weights) +
           problem.loss.ridge() * coefs.squaredNorm();
  };

  // Zero coefficients are the point to fall back towards if the first step overshoots.
  Vector coefs = Vector::Zero(design.cols());
  const bool overshoots = problem.loss.kind == Loss::Kind::kLogistic;
  if (overshoots) fit.deviance = 2 * std::log(2.0) * problem.rows();
  for (int round = 0; round < kMaxReweightings; ++round) {
    problem.context.poll();
    const Index terms = coefs.size();
    const Matrix products = normal_equations(problem, design.leftCols(terms), fit.eta, scaled);
    const Cholesky factor(products.topLeftCorner(terms, terms));
    const Vector coordinates = factor.whiten(products.col(terms).head(terms));
    if (choice && round == 0) {
      fit.shape.degree = choose_degree(problem, coordinates, products(terms, terms), *choice);
      coefs.setZero(controls + fit.shape.degree + 1);
    }
    Vector next = factor.unwhiten(coordinates.head(coefs.size()));
    double value = objective(next);
    const double slack = problem.tolerance * problem.dispersion(value);
    for (int k = 0; overshoots && k < kMaxHalvings && !(value <= fit.deviance + slack); ++k) {
      next = (next + coefs) / 2;
      value = objective(next);
    }
    const double gain = fit.deviance - value;
    coefs = std::move(next);
    fit.deviance = value;
    if (problem.loss.kind == Loss::Kind::kSquared || (round > 0 && gain <= slack)) break;
  }
  fit.control_coefs = coefs.head(controls);
  fit.link.coefs = coefs.tail(fit.shape.degree + 1);
  return fit;
}

LinkFit fit_constant(const Problem& problem) {
  const Vector zeros = Vector::Zero(problem.rows());
  return fit_link(problem, zeros, {0, Tails::kQuick}, zeros);
}

Link short_of_certainty(const Problem& problem, const LinkFit& fit) {
  Link link = fit.link;
  if (problem.loss.kind != Loss::Kind::kLogistic || link.degree() <= 1) return link;
  constexpr Index kPoints = 2048;
  const double bound = std::log(kOddsPerRow * problem.rows()) +
                       (problem.controls * fit.control_coefs).lpNorm<Eigen::Infinity>();
  const Vector z = Vector::LinSpaced(kPoints, link.held.lower, link.held.upper);
  const Eigen::ArrayXd sizes = link.evaluate(z).cwiseAbs();
  Index first = 0, last = kPoints - 1;
  while (first < last && sizes[first] > bound && sizes[first + 1] > bound) ++first;
  while (first < last && sizes[last] > bound && sizes[last - 1] > bound) --last;
  // Both joins may lie on one side of the part that is left, which then is a tangent.
  link.held = {std::min(z[first], link.joins.upper), std::max(z[last], link.joins.lower)};
  link.joins = {std::max(link.joins.lower, link.held.lower),
                std::min(link.joins.upper, link.held.upper)};
  return link;
}

double left_out_deviance(const Problem& problem, const LinkFit& fit) {
  const Index terms = problem.controls.cols() + fit.link.coefs.size();
  Matrix design(problem.rows(), terms), scaled;
  link_design(problem, fit, design);
  const Cholesky factor(
      normal_equations(problem, design, fit.eta, scaled).topLeftCorner(terms, terms));
  const Matrix inverse_factor = factor.whiten(Matrix::Identity(terms, terms));
  Eigen::ArrayXd free = Eigen::ArrayXd::Ones(problem.rows());
  for (Index k = 0; k < terms; ++k) {
    free -=
        (scaled.leftCols(k + 1) * inverse_factor.row(k).head(k + 1).transpose()).array().square();
  }
  // A row that the link passes through says nothing of its error, which may then be anything.
  const double worst = problem.response.maxCoeff() - problem.response.minCoeff();
  const Vector residual = problem.loss.quadratic(problem.response, fit.eta).residual;
  const Vector shift = (free > 1e-7).select(residual.array() * (1 - free) / free, worst);
  return problem.loss.deviance(problem.response, fit.eta - shift, problem.weights);
}

}  // namespace singleindex
