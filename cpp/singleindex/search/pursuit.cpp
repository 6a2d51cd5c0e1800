// Subspace pursuit on a linear model. It fits far more columns than are wanted and prunes them
// backwards, so no variable has to show against the noise of all those that are not yet in. When
// the columns are few enough, that is least squares on all of them.

#include <cmath>
#include <numeric>
#include <utility>

#include "singleindex/base/cross.hpp"
#include "singleindex/search/proposer.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

// A least-squares fit from which terms are removed one at a time, by sweeping its inverse.
class Elimination {
 public:
  // The first `fixed` columns are never removed, and the last is the response.
  Elimination(const Matrix& columns, Index fixed) : terms(columns.cols() - 1), fixed_(fixed) {
    std::iota(terms.begin(), terms.end(), 0);
    const Index size = length(terms);
    const Matrix products = gram(columns);
    inverse_ = gram(Cholesky(products.topLeftCorner(size, size)).inverse_root());
    coefs = inverse_ * products.col(size).head(size);
    rss = products(size, size) - coefs.dot(products.col(size).head(size));
  }

  Index removable() const { return length(terms) - fixed_; }

  // Removes the term that the fit can best do without, and returns the rise in rss.
  double remove_weakest() {
    const Index last = length(terms) - 1;
    const auto variances = inverse_.diagonal().head(last + 1).array();
    const Eigen::ArrayXd costs = (variances > 0).select(coefs.array().square() / variances, 0);
    Index k;
    const double cost = costs.tail(removable()).minCoeff(&k);
    k += fixed_;
    // It changes places with the last, so that what is left stays in one corner.
    auto live = inverse_.topLeftCorner(last + 1, last + 1);
    live.col(k).swap(live.col(last));
    live.row(k).swap(live.row(last));
    std::swap(coefs[k], coefs[last]);
    terms[k] = terms[last];
    if (live(last, last) > 0) {
      const Vector column = live.col(last).head(last), shares = column / live(last, last);
      coefs.head(last) -= coefs[last] * shares;
      live.topLeftCorner(last, last).noalias() -= column * shares.transpose();
    }
    coefs.conservativeResize(last);
    terms.pop_back();
    rss += cost;
    return cost;
  }

  Indices terms;  // The columns that are left, the fixed ones first.
  Vector coefs;
  double rss;

 private:
  Index fixed_;
  Matrix inverse_;
};

// A constant, the controls, these columns and a response, all weighed.
Matrix linear_design(const Workspace& search, const WorkingProblem& working, const Indices& columns,
                     const Vector& response) {
  const Problem& problem = search.problem();
  search.pool.hold(columns);
  const Variables variables = search.pool.variables(columns, Outliers::kWinsorized);
  const Index first = problem.controls.cols() + 1, width = width_of(variables);
  Matrix design(problem.rows(), first + width + 1);
  design.leftCols(first) << Vector::Ones(problem.rows()), problem.controls;
  write_values(variables, design.middleCols(first, width));
  design.rightCols(1) = response;
  working.weigh(design);
  return design;
}

// How many leaders Benjamini and Hochberg's rule takes, at a false discovery rate of one half.
Index discoveries(const std::vector<Candidate>& leaders, double deviation, Index columns) {
  Index count = length(leaders);
  while (count > 0 && tuning::kDoubt * columns *
                              std::erfc(leaders[count - 1].score / deviation / std::sqrt(2.0)) >
                          count)
    --count;
  return count;
}

// The columns that say most beside the selection, and those that say most alone. A proxy in the
// selection can hide the second kind.
Indices shortlisted(const Workspace& search) {
  const Indices support = search.selected.support();
  Indices listed;
  for (const State* state : {&search.selected, &search.root}) {
    for (const Index column : search.stepwise.shortlist(*state)) {
      if (!contains(support, column) && !search.source.options().levels.count(column))
        listed.push_back(column);
    }
  }
  return sorted(std::move(listed));
}

class Pursuit final : public Proposer {
 public:
  std::string name() const override { return "pursuit"; }

  // Whether some columns of the shortlists, fitted together, earn their penalties; or several each
  // explain more of the residual than chance would let half as many do.
  bool needed(const Workspace& search) const override {
    const Model& model = search.selected.model;
    Indices columns = search.selected.support();
    const Index fixed = search.problem().controls.cols() + 1 + search.selected.width();
    const Indices listed = shortlisted(search);
    columns.insert(columns.end(), listed.begin(), listed.end());
    const WorkingProblem working(search.problem(), model.eta);
    Elimination fit(linear_design(search, working, columns, working.residual), fixed);
    const double dispersion = search.problem().family->dispersion(model.deviance);
    const Index others = search.source.cols() - model.last().size();
    double surplus = 0;  // The most that any last few columns gain over their penalties.
    while (fit.removable() > 0) {
      const bool several = fit.removable() == tuning::kLeaders;
      const double score = fit.remove_weakest() / dispersion;
      if (several && tuning::kDoubt * others * std::erfc(std::sqrt(score / 2)) < tuning::kLeaders)
        return true;
      surplus = std::max(surplus, 0.0) + score - search.options.penalty;
    }
    return surplus > 0;
  }

  std::optional<State> propose(const Workspace& search) const override {
    const Problem& problem = search.problem();
    const Index rows = problem.rows(), included = search.root.size();
    // The included variables and the selected categories stay, and come first.
    Variables staying;
    Indices kept_columns, columns;
    for (const Variable& variable : search.selected.model.last().variables) {
      const bool stays = variable.width() > 1 || contains(search.options.include, variable.column);
      (stays ? kept_columns : columns).push_back(variable.column);
      if (stays) staying.push_back(variable);
    }
    columns.insert(columns.begin(), kept_columns.begin(), kept_columns.end());
    const Index first = problem.controls.cols() + 1, fixed = first + width_of(staying);
    // About as many variables as so many rows can find among so many columns.
    const double findable = rows / (2 + 2 * std::log1p(1.0 * search.source.cols() / rows));
    const Index most = std::min<Index>(findable, search.options.max_features - length(staying));
    if (most < 1) return {};
    if (const Indices listed = shortlisted(search); length(listed) <= findable)
      columns.insert(columns.end(), listed.begin(), listed.end());

    const WorkingProblem working(problem, search.selected.model.eta);
    Indices best;
    Vector residual = working.weighed(working.residual), best_theta;
    double least = kInfinity, previous = kInfinity;
    for (Index round = 0, size = 0; round < tuning::kSteps; ++round) {
      const double norm = residual.norm();
      working.weigh_transposed(residual);
      const ProductQuery query{{most + length(columns)}, residual, working.whitening.variance};
      const std::vector<Candidate> leaders = search.source.rank(query).leaders[0];
      const Index seen = discoveries(leaders, norm, search.source.cols()) +
                         std::max(length(best), search.selected.size());
      size = std::min(most, std::max(size, tuning::kPursued * seen + tuning::kLeaders));
      append_leaders(leaders, Indices(columns), size, columns);
      const Matrix design = linear_design(search, working, columns, problem.family->response());
      Elimination fit(design, fixed);
      const Indices all = columns;
      const auto left = [&] {
        Indices kept = kept_columns;
        for (Index k = fixed; k < length(fit.terms); ++k) {
          kept.push_back(all[fit.terms[k] - fixed + length(staying)]);
        }
        return kept;
      };
      while (fit.removable() > size) fit.remove_weakest();
      columns = left();
      residual = design.rightCols(1) - design(Eigen::placeholders::all, fit.terms) * fit.coefs;
      const double misfit = problem.family->misfit(fit.rss);

      for (; fit.removable() > 0; fit.remove_weakest()) {
        // Stirling's formula for the number of sets of this size.
        const double count = fit.removable(),
                     each = search.options.penalty + 2 - 2 * std::log(count);
        const double criterion = problem.family->misfit(fit.rss) + count * each;
        if (criterion >= least) continue;
        least = criterion;
        best = left();
        best_theta = fit.coefs.tail(length(fit.terms) - first);
      }
      const bool saw_all = length(all) == search.source.cols();
      if (saw_all || misfit > std::exchange(previous, misfit) - search.options.penalty) break;
    }
    const Indices selected = search.selected.support();
    if (std::all_of(best.begin(), best.end(), [&](Index j) { return contains(selected, j); }))
      return {};
    best.erase(best.begin(), best.begin() + included);
    search.pool.hold(best);
    return search.stepper().extend(search.root, search.pool.variables(best, Outliers::kWinsorized),
                                   best_theta);
  }
};

}  // namespace

std::shared_ptr<const Proposer> pursuit_proposer() { return std::make_shared<Pursuit>(); }

}  // namespace singleindex
