#include "singleindex/search/line.hpp"

#include <cmath>

#include "singleindex/search/entry_test.hpp"

namespace singleindex {
namespace {

// Where the maximum exists, leaving out the prior moves the predictor by less than this share.
constexpr double kSettled = 0.1;

}  // namespace

Fit fit_line(const Problem& problem, const Variables& variables) {
  // As controls, the variables are fitted by reweighted least squares with no index to turn.
  Problem linear = problem;
  const Index first = problem.controls.cols(), size = width_of(variables);
  linear.controls.conservativeResize(Eigen::NoChange, first + size);
  write_values(variables, linear.controls.rightCols(size));
  Model model = Model::constant(linear);
  Problem plain = problem;
  if (const SharedFamily unpenalized = problem.family->without_prior()) {
    linear.family = unpenalized;
    Model free = Model::constant(linear);
    const double moved = (free.eta - model.eta).lpNorm<Eigen::Infinity>();
    if (moved < kSettled * (1 + model.eta.lpNorm<Eigen::Infinity>())) {
      model = std::move(free);
      plain.family = unpenalized;
    }
  }
  RefineOptions options;
  options.highest_degree = 1;
  options.polynomial_tails = true;
  return refine(std::move(plain), variables, model.control_coefs.tail(size), options);
}

double linearity_pvalue(const Fit& line, const Model& curve) {
  const EntryTest test(line.problem, line.model, {0, true, false, true});
  const Vector& z = line.model.last().z;
  const Interval half = central_range(z, 0.25);
  const double scale = half.width() > 0 ? half.width() : 1;
  const Eigen::ArrayXd u = (z.array() - (half.lower + half.upper) / 2) / scale;
  double statistic =
      std::max(test.t_statistic(u.square()), test.t_statistic(u / (1 + u.square()).sqrt()));
  // The curve was free to choose its degree, its coefficients and its index.
  const Term& term = curve.last();
  const Index bends = std::max<Index>(term.link.degree() - 1, 1);
  const double fitted = test.t_statistic(curve.eta - line.model.eta);
  statistic =
      std::max(statistic, on_one_freedom(fitted, bends + term.width() - 1) - bends * std::log(4));
  return std::min(3 * std::erfc(std::sqrt(statistic / 2)), 1.0);
}

}  // namespace singleindex
