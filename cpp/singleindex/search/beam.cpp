#include <cmath>

#include "singleindex/base/quantile.hpp"
#include "singleindex/search/cubic_beam.hpp"
#include "singleindex/search/proposer.hpp"
#include "singleindex/search/ranks.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

// Net of the controls, and with dependent rows whitened. Ranks would flatten the tails, where an
// even link shows most, so it is winsorised instead.
Vector beam_response(const Workspace& search) {
  const Interval limits = central_range(search.response, tuning::kWinsorizedShare);
  Problem problem = search.problem();
  const Vector& weights = search.problem().weights();
  problem.family = squared_error(
      standardized(search.response.cwiseMax(limits.lower).cwiseMin(limits.upper), weights),
      weights);
  const Vector scores = WorkingProblem(problem, Model::constant(problem).eta).row_scores();
  return standardized(scores.cwiseQuotient(weights), weights);
}

// The columns that say most alone.
Indices working_set(const Workspace& search, const Vector& y) {
  if (search.source.cols() <= tuning::kWorkingSet) return other_columns(search.source, {});
  const Vector scores = search.problem().weights().cwiseProduct(y);
  Indices columns;
  append_leaders(
      search.source.rank(QuadraticQuery{{tuning::kWorkingSet}, scores, 0 * scores, {}}).leaders[0],
      {}, tuning::kWorkingSet, columns);
  return columns;
}

class Beam final : public Proposer {
 public:
  Beam(std::string name, Index width, Index narrower)
      : name_(std::move(name)), width_(width), narrower_(narrower) {}

  std::string name() const override { return name_; }
  Index work() const override { return width_; }

  bool needed(const Workspace& search) const override {
    if (width(search) <= narrower_ || !Proposer::needed(search)) return false;
    if (narrower_ == 0) return true;
    // Any strong link but a line leaves y far from normal, and the residuals too until it is found.
    const auto& [problem, model] = search.measured;
    if (is_normal(search.response) || is_normal(WorkingProblem(problem, model.eta).residual))
      return false;
    // With next to nothing explained, the widest beam takes the wide one's place if it can run.
    const bool widest = search.source.cols() / 3 > tuning::kWideBeam &&
                        search.selected.criterion > search.root.criterion - search.options.penalty;
    if (width_ > tuning::kWideBeam) return widest;
    return !widest || search.source.rows() * (tuning::kWidestBeam + width_) > tuning::kWorkBudget;
  }

  std::optional<State> propose(const Workspace& search) const override {
    const Vector y = beam_response(search);
    Indices columns = search.stepwise.shortlist(search.root);
    if (narrower_ > 0) {
      if (search.working_set.empty()) search.working_set = working_set(search, y);
      columns.insert(columns.end(), search.working_set.begin(), search.working_set.end());
    }
    const Indices included = search.root.support();
    const auto is_out = [&](Index j) {
      return contains(included, j) || search.source.options().levels.count(j);
    };
    columns.erase(std::remove_if(columns.begin(), columns.end(), is_out), columns.end());

    // The included variables count as one column, and so does each category that has shown an
    // effect.
    const Term &root = search.root.model.last(), &selected = search.selected.model.last();
    std::map<Index, Vector> scorings;
    Index first = 0;
    for (const Variable& variable : selected.variables) {
      const Vector own = selected.theta.segment(first, variable.width());
      first += variable.width();
      if (contains(included, variable.column)) continue;
      columns.push_back(variable.column);
      const double size = (*variable.values * own).norm() / std::sqrt(y.size());
      if (variable.width() > 1) scorings[variable.column] = size > 0 ? Vector(own / size) : own;
    }
    if (columns.empty()) return {};
    columns = sorted(std::move(columns));
    search.pool.hold(columns);
    Variables variables = search.pool.variables(columns, Outliers::kWinsorized);
    const auto scoring = [&](const Variable& own) {
      return own.width() > 1 ? scorings[own.column] : Vector(Vector::Ones(1));
    };
    const Index lead = root.size() > 0;
    Matrix x(y.size(), lead + length(columns));
    if (lead) x.col(0) = root.z;
    for (Index j = 0; j < length(columns); ++j)
      x.col(lead + j) = *variables[j].values * scoring(variables[j]);

    const SearchOptions& options = search.options;
    BeamOptions how{width(search), options.patience + tuning::kBeamPatience,
                    options.max_features - root.size() + lead, options.penalty,
                    square(tuning::kDoubt) * options.penalty};
    if (narrower_ > 0 && length(columns) + root.size() < search.source.cols()) {
      const double affordable = tuning::kPassBudget / y.size() / search.source.cols();
      how.leading = static_cast<Index>(
          std::clamp<double>(affordable, 2 * tuning::kNarrowBeam, tuning::kWidestBeam / 2));
      how.more_columns = [&](const Matrix& scores) {
        Indices more;
        for (const auto& leaders :
             search.source.rank(ProductQuery{{tuning::kMoves}, scores, {}}).leaders) {
          for (const Candidate& leader : leaders) {
            if (contains(columns, leader.column) || is_out(leader.column)) continue;
            columns.push_back(leader.column);
            more.push_back(leader.column);
          }
        }
        search.pool.hold(more);
        for (const Index column : more)
          variables.push_back(search.pool.variable(column, Outliers::kWinsorized));
        return search.pool.matrix(more);
      };
    }
    const BeamResult found = cubic_beam(x, y, search.problem().weights(), Vector::Ones(lead), how,
                                        search.source.context());
    if (!(found.criterion < options.penalty)) return {};

    Variables added;
    Vector theta = lead ? Vector(found.theta[0] * root.theta) : Vector();
    bool is_new = false;
    for (Index k = lead; k < length(found.columns); ++k) {
      const Variable& variable = added.emplace_back(variables[found.columns[k] - lead]);
      theta.conservativeResize(theta.size() + variable.width());
      theta.tail(variable.width()) = found.theta[k] * scoring(variable);
      is_new = is_new || !contains(selected.columns(), variable.column);
    }
    if (!is_new) return {};
    return search.stepper().extend(search.root, added, theta);
  }

 private:
  // Few columns make few sets that differ much.
  Index width(const Workspace& search) const {
    return std::min(width_, std::max(search.source.cols() / 3, tuning::kNarrowBeam));
  }

  std::string name_;
  Index width_, narrower_;
};

}  // namespace

std::shared_ptr<const Proposer> beam_proposer(std::string name, Index width, Index narrower) {
  return std::make_shared<Beam>(std::move(name), width, narrower);
}

}  // namespace singleindex
