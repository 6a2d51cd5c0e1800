// Fits the coefficients that a model is linear in, for given indices.

#include "singleindex/base/cholesky.hpp"
#include "singleindex/base/cross.hpp"
#include "singleindex/model/model.hpp"

namespace singleindex {
namespace {

constexpr int kMaxReweightings = 50;
constexpr int kMaxHalvings = 20;

// Nested models share one factorisation: each further coordinate lowers the deviance by its square.
// `unexplained` is the deviance before any coordinate, and the last link's constant is at `first`.
Index choose_degree(const Family& family, const Vector& coordinates, Index first,
                    double unexplained, const DegreeChoice& choice) {
  Index best = choice.lowest;
  double least = kInfinity;
  for (Index degree = choice.lowest; first + degree < coordinates.size(); ++degree) {
    const double left = unexplained - coordinates.head(first + degree + 1).squaredNorm();
    const double value = family.misfit(left) + choice.penalty * degree;
    if (value < least) {
      least = value;
      best = degree;
    }
  }
  return best;
}

}  // namespace

Model Model::fit(const Problem& problem, std::vector<Term> terms, const Vector& start,
                 const DegreeChoice* choice) {
  const Family& family = *problem.family;
  const bool separable = family.quadratic() || family.traits().separable;
  const bool whitens = problem.whitens && !problem.dependence->independent();
  Model model{std::move(terms), Vector(problem.controls.cols()), start, 0, kInfinity};
  const double prior = model.prior_precision(problem);
  Term& last = model.terms.back();
  Matrix design(problem.rows(), model.linear_size()), weighed;
  model.design(problem, design);
  const auto move_to = [&](const Vector& coefs) {
    model.eta.noalias() = design.leftCols(coefs.size()) * coefs;
    if (problem.absorbed) model.eta += problem.absorbed->predict(model.effects);
    model.deviance = problem.deviance(model.eta) + prior * coefs.squaredNorm();
    model.misfit = family.misfit(model.deviance);
    if (whitens) model.misfit += WorkingProblem(problem, model.eta).whitening.misfit;
  };

  Vector coefs = Vector::Zero(design.cols()), root;
  model.stop = Stop::kIterationLimit;
  for (int round = 0; round < kMaxReweightings && model.stop != Stop::kConverged; ++round) {
    problem.context.poll();
    const WorkingProblem working(problem, model.eta);
    // No row was or is reweighted, as under Huber's loss with no outlier: the last step was exact.
    if (round > 0 && !whitens && working.root == root && root == family.root_weights() &&
        working.residual == family.response() - model.eta) {
      model.stop = Stop::kConverged;
      break;
    }
    root = working.root;
    const Index size = coefs.size();
    weighed.resize(problem.rows(), size + 1);
    const Vector target = model.eta + working.residual;
    weighed << design.leftCols(size), target;
    working.weigh(weighed);
    Matrix products = gram(weighed);
    const Vector squares = products.diagonal().head(size);
    if (!separable) {
      // The rows are coupled through the predictor, and not through its working residual.
      weighed.col(size) = working.weighed(model.eta);
      products -= gram(working.coupling(family, model.eta, weighed));
    }
    products.diagonal().head(size).array() += prior;
    const Cholesky factor(products.topLeftCorner(size, size), squares);
    const Vector coordinates = factor.whiten(products.col(size).head(size));

    if (round == 0 && choice && last.shape.degree > choice->lowest) {
      double unexplained = products(size, size);
      if (whitens || !family.quadratic()) {
        unexplained += problem.deviance(start) - working.weighed(working.residual).squaredNorm();
      }
      const Index first = size - last.link.coefs.size();
      last.shape.degree = choose_degree(family, coordinates, first, unexplained, *choice);
      last.link.coefs.resize(last.shape.degree + 1);
      coefs.setZero(model.linear_size());
    }
    Vector next = factor.unwhiten(coordinates.head(coefs.size())), effects;
    if (problem.absorbed) effects = working.effects(target - design.leftCols(next.size()) * next);
    if (round == 0 && !family.quadratic()) {
      // The point to fall back towards if the first step overshoots.
      coefs[problem.controls.cols()] = family.start();
      model.effects.setZero(effects.size());
      move_to(coefs);
    }
    const double before = model.misfit;
    model.effects.swap(effects);
    move_to(next);
    for (int k = 0; k < kMaxHalvings && !family.quadratic(); ++k) {
      if (model.misfit <= before + problem.tolerance) break;
      next = (next + coefs) / 2;
      model.effects = (model.effects + effects) / 2;
      move_to(next);
    }
    coefs = std::move(next);
    const bool solved = family.quadratic() && (!whitens || problem.dependence->known());
    if (solved || (round > 0 && before - model.misfit <= problem.tolerance)) {
      model.stop = Stop::kConverged;
    }
  }

  Index next = problem.controls.cols();
  model.control_coefs = coefs.head(next);
  for (Term& term : model.terms) {
    term.link.coefs = coefs.segment(next, term.link.coefs.size());
    next += term.link.coefs.size();
  }
  return model;
}

}  // namespace singleindex
