#include "singleindex/search/rivals.hpp"

#include <cmath>
#include <utility>

#include "singleindex/base/cross.hpp"
#include "singleindex/columns/logarithm.hpp"
#include "singleindex/search/entry_test.hpp"
#include "singleindex/search/moves.hpp"
#include "singleindex/search/ranks.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

// A rival that loses this much has a likelihood ratio under 1e-4.
constexpr double kHopeless = 20;
// A loss is about m² + 2m times a standard normal, where m² is the evidence outside the rival. Past
// this m² it is all but never small.
constexpr double kSureLoss = 100;
constexpr Index kNobody = -2;  // The owner of no column.

// The fit as a linear regression on slope times variable, with the links held as they are.
class HeldLinks {
 public:
  HeldLinks(const Problem& problem, const Model& model)
      : model_(model), working_(problem, model.eta) {
    Index width = problem.controls.cols() + 2;
    for (const Term& term : model.terms) width += term.width();
    columns_.resize(problem.rows(), width);
    owners_.assign(problem.controls.cols() + 1, -1);
    columns_.leftCols(length(owners_)) << problem.controls, Vector::Ones(problem.rows());
    auto target = columns_.col(width - 1);
    target = working_.residual;
    for (const Term& term : model.terms) {
      slopes_.push_back(term.slope());
      target += slopes_.back().cwiseProduct(term.z);
      for (const Variable& variable : term.variables) {
        columns_.middleCols(length(owners_), variable.width()) =
            slopes_.back().asDiagonal() * *variable.values;
        owners_.insert(owners_.end(), variable.width(), variable.column);
      }
    }
    working_.weigh(columns_);
    products_ = gram(columns_);
    unit_ = problem.family->dispersion(working_.weighed(working_.residual).squaredNorm());
    whole_ = explained(others(kNobody));
  }

  // What the variable adds to the others.
  double evidence(Index variable) const { return (whole_ - explained(others(variable))) / unit_; }

  // What each column of x would add in its place, and beside it.
  std::pair<Vector, Vector> gains(Index variable, const MatrixView& x) const {
    Indices holders;
    for (Index t = 0; t < length(model_.terms); ++t) {
      if (contains(model_.terms[t].columns(), variable)) holders.push_back(t);
    }
    const Index each = length(holders);
    Matrix u(x.rows(), each * x.cols());
    for (Index k = 0; k < u.cols(); ++k)
      u.col(k) = slopes_[holders[k % each]].cwiseProduct(x.col(k / each));
    working_.weigh(u);
    const Matrix with_u = cross(columns_, u);
    std::vector<Matrix> own;
    for (Index j = 0; j < x.cols(); ++j) own.push_back(gram(u.middleCols(j * each, each)));
    const auto given = [&](const Indices& kept) {
      const Cholesky factor(products_(kept, kept));
      const Matrix inside = factor.whiten(with_u(kept, Eigen::placeholders::all));
      const Vector scores =
          with_u.row(length(owners_)).transpose() - cross(inside, factor.whiten(with_target(kept)));
      Vector found(x.cols());
      for (Index j = 0; j < x.cols(); ++j) {
        const Cholesky outside(own[j] - gram(inside.middleCols(j * each, each)), own[j].diagonal());
        found[j] = outside.whiten(scores.segment(j * each, each)).squaredNorm() / unit_;
      }
      return found;
    };
    return {given(others(variable)), given(others(kNobody))};
  }

 private:
  Indices others(Index variable) const {
    Indices kept;
    for (Index k = 0; k < length(owners_); ++k) {
      if (owners_[k] != variable) kept.push_back(k);
    }
    return kept;
  }
  Vector with_target(const Indices& kept) const { return products_(kept, length(owners_)); }
  double explained(const Indices& kept) const {
    return Cholesky(products_(kept, kept)).whiten(with_target(kept)).squaredNorm();
  }

  const Model& model_;
  WorkingProblem working_;
  std::vector<Vector> slopes_;
  Matrix columns_, products_;  // The last column is the target.
  Indices owners_;
  double unit_, whole_;
};

// The misfit with x for the variable, and the links and indices refitted.
double misfit_with(const Problem& problem, const Model& model, Index variable,
                   const VectorView& x) {
  std::vector<Term> terms;
  for (const Term& term : model.terms) {
    Variables variables = term.variables;
    for (Variable& own : variables) {
      if (own.column != variable) continue;
      own.values = std::make_shared<Matrix>(own.values->col(0).dot(x) < 0 ? Vector(-x) : Vector(x));
    }
    terms.emplace_back(std::move(variables), term.theta, term.shape, problem.rows());
  }
  return Model::fit(problem, std::move(terms), model.eta)
      .refit(problem, tuning::kShortRefit)
      .misfit;
}

Matrix read_rivals(const Source& source, const Indices& columns, bool logarithm) {
  Matrix x = source.gather(columns);
  for (auto values : x.colwise()) {
    if (const auto own = logarithm ? find_logarithm(values) : std::nullopt)
      values = own->evaluate(values);
    find_scaling(values, source.weights(), Outliers::kWinsorized, 0)
        .apply(values, Outliers::kAsMeasured);
  }
  return x;
}

}  // namespace

std::vector<Replacements> replacements(const Source& source, const Fit& fit,
                                       const std::vector<Rivalry>& rivalries) {
  const Model& model = fit.model;
  const HeldLinks linear(for_testing(fit.problem, model, {0, true, true, false}), model);
  Problem exact = fit.problem;
  exact.tolerance = tuning::kTolerance;
  exact.whitens = exact.family->traits().additive;
  const bool curved = std::any_of(model.terms.begin(), model.terms.end(),
                                  [](const Term& term) { return term.link.degree() > 1; });
  // Dependent rows have a likelihood only if they can be whitened.
  const bool refits = curved && (exact.whitens || exact.dependence->independent());

  std::vector<Replacements> all;
  for (const auto& [variable, rivals, logarithm] : rivalries) {
    Replacements& found = all.emplace_back(Replacements{linear.evidence(variable), {}, {}, {}});
    for (const Candidate& rival : rivals) {
      if (found.evidence * (1 - square(rival.score)) < kSureLoss)
        found.columns.push_back(rival.column);
    }
    if (found.columns.empty()) continue;
    const Matrix x = read_rivals(source, found.columns, logarithm);
    const auto [instead, beside] = linear.gains(variable, x);
    found.losses = found.evidence - instead.array();
    found.gains = beside;
    // Holding the link overstates a loss by a share of it.
    const double bar = found.losses.minCoeff() + tuning::kDoubt * kHopeless;
    if (!refits || found.losses.minCoeff() > tuning::kDoubt * kHopeless) continue;
    const Variables own = model.variables();
    const auto is_it = [&, id = variable](const Variable& each) { return each.column == id; };
    const double base = misfit_with(exact, model, variable,
                                    std::find_if(own.begin(), own.end(), is_it)->values->col(0));
    source.context().for_each(x.cols(), 1000 * x.rows(), [&, id = variable](Index j, int) {
      if (found.losses[j] < bar) found.losses[j] = misfit_with(exact, model, id, x.col(j)) - base;
    });
  }
  return all;
}

Vector further_gains(const Source& source, const Fit& fit, const Indices& columns) {
  const Model model = fit.model.with_last(0);
  const Problem problem = for_testing(fit.problem, model, {});
  const Linearization near(problem, model);
  const double unit = problem.family->dispersion(near.residual.squaredNorm());
  ColumnPool pool(source);
  pool.hold(columns);
  Matrix u = near.jacobian.slope.asDiagonal() * pool.matrix(columns);
  near.working.weigh(u);
  const Matrix inside = near.factor.whiten(cross(near.jacobian.values, u));
  const Vector residual = near.outside(near.residual);
  const Eigen::ArrayXd whole = u.colwise().squaredNorm(), scores = cross(u, residual);
  const Eigen::ArrayXd classical =
      unit * (whole - inside.colwise().squaredNorm().transpose().array());
  // A few rows with large residuals must not pass for evidence.
  const Eigen::ArrayXd robust =
      problem.dependence->pool(residual.asDiagonal() * u).colwise().squaredNorm();
  return (classical > kDistinct * unit * whole)
      .select(scores.square() / classical.max(robust * classical / (unit * whole)), 0);
}

}  // namespace singleindex
