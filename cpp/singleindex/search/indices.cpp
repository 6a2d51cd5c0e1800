#include "singleindex/search/indices.hpp"

#include <cmath>
#include <utility>

#include "singleindex/base/cross.hpp"
#include "singleindex/columns/logarithm.hpp"
#include "singleindex/model/fill.hpp"
#include "singleindex/search/entry_test.hpp"
#include "singleindex/search/structure.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

// Terms that are offered together.
using Start = std::vector<Term>;

// The criterion is for whitened rows. It must not drop what only the unwhitened test admits.
SearchOptions including_unwhitened(SearchOptions options, const Fit& first) {
  if (!first.problem.dependence->clustered()) return options;
  const Term& term = first.model.last();
  for (Index j = length(options.include); j < term.size(); ++j) {
    const auto passes = [&](bool unwhitened) {
      TestOptions test{options.penalty};
      test.unwhitened_test = unwhitened;
      return evidence_for(first.problem, first.model, j, test).statistic >= options.penalty;
    };
    if (!passes(false) && passes(true)) options.include.push_back(term.variables[j].column);
  }
  return options;
}

class IndicesSearch {
 public:
  IndicesSearch(const Source& source, Fit first, const SearchOptions& options, RefineOptions links,
                Index count)
      : source_(source),
        problem_(std::move(first.problem)),
        model_(std::move(first.model)),
        options_(options),
        links_(std::move(links)),
        count_(count),
        test_{options.penalty},
        pool_(source),
        categories_(source),
        shape_{std::clamp(tuning::kHighestDegree, links_.lowest_degree, links_.highest_degree)} {
    links_.robust_degree = true;
  }

  IndicesResult run() {
    if (model_.last().size() == 0) return {{problem_, model_}, {}};
    if (try_logarithms()) grow();
    for (Index round = 0; round < 2 * tuning::kMostIndices; ++round) {
      // The null hypothesis is any link for the indices so far, so theirs must be flexible.
      refine_links();
      if (!has_room() || !add_index()) break;
      try_logarithms();
      grow();
    }
    Indices logged;
    for (const Index column : model_.columns()) {
      if (contains(logged_, column)) logged.push_back(column);
    }
    return {{problem_, model_}, logged, capped_};
  }

 private:
  Structures structures() const {
    return {problem_, options_, model_.columns(), count_ > 0 ? length(model_.terms) + 1 : 1};
  }

  bool has_room() const {
    const Index indices = length(model_.terms);
    if (indices >= (count_ > 0 ? count_ : tuning::kMostIndices)) return false;
    Index parameters = model_.linear_size() + problem_.absorbed_rank();
    for (const Term& term : model_.terms) parameters += term.width();
    // What an all but exact fit leaves is the links' own approximation.
    const double first = Model::constant(problem_).deviance;
    return 3 * parameters < problem_.rows() && links_.highest_degree > 1 &&
           (count_ > 0 || model_.deviance > tuning::kNothingLeft * first);
  }

  void refine_links() {
    Fit fit = refine(problem_, model_, links_);
    problem_ = std::move(fit.problem);
    const Structures own(problem_, options_, model_.columns(), count_ > 0 ? count_ : 1);
    model_ = length(model_.terms) > 1 ? own.pruned(std::move(fit.model)) : std::move(fit.model);
  }

  // The model's own reading of a column, if it has one.
  Variables variables(const Indices& columns) {
    pool_.hold(columns);
    Variables all = pool_.variables(columns, Outliers::kAsMeasured);
    for (const Variable& own : model_.variables()) {
      for (Variable& variable : all) variable = variable.column == own.column ? own : variable;
    }
    return all;
  }

  // With these readings of its variables, and their gaps filled from each other.
  Model reread(const Model& model, const Variables& readings) const {
    std::vector<Term> terms;
    const Variables filled = completed(readings, problem_);
    for (const Term& term : model.terms) {
      Variables own = term.variables;
      for (const Variable& reading : filled) {
        for (Variable& variable : own)
          variable = variable.column == reading.column ? reading : variable;
      }
      terms.emplace_back(std::move(own), term.theta, term.shape, problem_.rows());
    }
    return Model::fit(problem_, std::move(terms), model.eta);
  }

  Model settled(Model model) const {
    if (has_gaps(model.variables())) model = reread(model, model.variables());
    return model.refit(problem_, tuning::kSteps);
  }

  // Even for a variable that is alone in its index: a link needs many rows to do the same.
  bool try_logarithms() {
    const Index before = length(logged_);
    Indices columns;
    for (const Term& term : model_.terms) {
      for (const Variable& variable : term.variables) {
        const bool open = variable.width() == 1 && !contains(tried_logarithm_, variable.column);
        if (open) columns.push_back(variable.column);
      }
    }
    columns = sorted(std::move(columns));
    if (columns.empty() || !options_.uses("logarithms") || links_.highest_degree == 1) return false;
    const Matrix raw = source_.gather(columns);
    for (Index j = 0; j < raw.cols(); ++j) {
      tried_logarithm_.push_back(columns[j]);
      const std::optional<Logarithm> logarithm = find_logarithm(raw.col(j));
      if (!logarithm) continue;
      auto values = std::make_shared<Matrix>(logarithm->evaluate(raw.col(j)));
      find_scaling(values->col(0), source_.weights(), Outliers::kWinsorized, columns[j])
          .apply(values->col(0), Outliers::kAsMeasured);
      Variables readings = model_.variables();
      for (Variable& reading : readings)
        reading.values = reading.column == columns[j] ? values : reading.values;

      const Model other = reread(model_, readings).refit(problem_, tuning::kSteps);
      if (other.misfit > model_.misfit - structures().parameter_penalty()) continue;
      model_ = other;
      logged_.push_back(columns[j]);
    }
    return length(logged_) > before;
  }

  // The best columns for each index, from one pass.
  Indices shortlist() {
    Indices columns = model_.columns();
    for (const Index column : is_narrow(source_) ? other_columns(source_, {}) : Indices()) {
      columns.push_back(column);
    }
    std::vector<Query> queries;
    for (Index t = 0; t < length(model_.terms); ++t) {
      const Model turned = model_.with_last(t);
      for (const Index column : categories_.leaders(problem_, turned)) columns.push_back(column);
      if (is_narrow(source_)) continue;
      queries.push_back(
          tangent_query(turned.linearize(problem_), Outliers::kAsMeasured, tuning::kLeaders));
    }
    for (const Ranking& ranking :
         queries.empty() ? std::vector<Ranking>() : source_.scan(queries)) {
      append_leaders(ranking.leaders[0], {}, tuning::kLeaders, columns);
    }
    return sorted(std::move(columns));
  }

  // Whether a variable has joined index t. A new one needs the entry test's critical value.
  bool join(Index t, const Variables& candidates, std::set<std::pair<Indices, Index>>& tried) {
    const Model turned = model_.with_last(t);
    const Indices own = sorted(turned.last().columns()), all = model_.columns();
    Variables outside;
    std::copy_if(candidates.begin(), candidates.end(), std::back_inserter(outside),
                 [&](const Variable& v) {
                   return !contains(own, v.column) && !tried.count({own, v.column});
                 });
    const EntryTest test(problem_, turned, test_);
    const Structures rules = structures();
    const double unit = problem_.family->dispersion(test.near().residual.squaredNorm());
    for (const Move& move :
         tangent_moves(problem_, turned, test.near(), outside, length(outside))) {
      const bool known = contains(all, move.variable.column);
      const double bar = known ? std::min(tuning::kMeanCheck, options_.penalty) : options_.penalty;
      if (move.gain < unit * bar / tuning::kDoubt) continue;
      const Evidence evidence = test.of(*move.variable.values);
      if (evidence.statistic < bar ||
          evidence.sandwich < std::min(tuning::kMeanCheck, bar / tuning::kDoubt))
        continue;
      if (!known && length(all) >= options_.max_features) return !(capped_ = true);
      tried.insert({own, move.variable.column});
      Model larger = settled(turned.add(problem_, move.variable, move.theta, turned.last().shape));
      if (!(rules.criterion(larger) < rules.criterion(model_))) continue;
      // Back in its place, so that the other indices keep their positions.
      std::rotate(larger.terms.begin() + t, larger.terms.end() - 1, larger.terms.end());
      model_ = std::move(larger);
      return true;
    }
    return false;
  }

  void grow() {
    std::set<std::pair<Indices, Index>> tried;
    for (Index before = -1; std::exchange(before, length(model_.columns())) < before;) {
      const Indices columns = shortlist();
      for (Index t = 0; t < length(model_.terms); ++t) {
        while (join(t, variables(columns), tried)) continue;
      }
      if (is_narrow(source_)) break;
    }
  }

  // The single index that a search finds in the residuals.
  std::vector<Start> start_from_search(bool with_beams) {
    Problem rest = problem_;
    rest.whitens = false;
    rest.family = with_offset(problem_.family, model_.curves());
    SearchOptions options = options_;
    options.include.clear();
    if (!with_beams)
      options.without.insert({"bins", "near copies", "narrow beam", "wide beam", "widest beam"});

    const Term found = index_search(source_, rest, options).fit.model.last();
    if (found.size() == 0) return {};
    return {{Term(variables(found.columns()), found.theta, shape_, problem_.rows())}};
  }

  // A variable may show only in a product with an index z. As zw = ((z + w)² - (z - w)²) / 4, the
  // combination w of those whose products pass the entry test gives two indices.
  std::vector<Start> starts_from_products(const EntryTest& test) {
    const Index count = length(model_.terms), rows = problem_.rows();
    Matrix indices(rows, count);
    for (Index t = 0; t < count; ++t) {
      indices.col(t) = standardized(model_.terms[t].z, problem_.weights())
                           .cwiseMax(-tuning::kFarCell)
                           .cwiseMin(tuning::kFarCell);
    }
    Vector scores = test.near().outside(test.near().residual);
    test.near().working.weigh_transposed(scores);
    const Ranking ranking =
        source_.rank(ProductQuery{{tuning::kLeaders}, scores.asDiagonal() * indices, {}});

    std::vector<Start> starts;
    for (Index t = 0; t < count; ++t) {
      const Term& term = model_.terms[t];
      Indices leaders;
      append_leaders(ranking.leaders[t], {}, tuning::kLeaders, leaders);
      Variables passing;
      for (const Variable& variable : variables(leaders)) {
        const Vector product = variable.values->col(0).cwiseProduct(indices.col(t));
        if (test.t_statistic(product) >= options_.penalty) passing.push_back(variable);
      }
      if (passing.empty()) continue;
      Matrix x(rows, length(passing));
      write_values(passing, x);
      Vector coefs = test.near().beside(indices.col(t).asDiagonal() * x).coefs;
      coefs *= term.z.norm() / (x * coefs).norm();
      if (coefs.allFinite())
        starts.push_back({moved(term, passing, coefs), moved(term, passing, -coefs)});
    }
    return starts;
  }

  // The term's index plus a combination of these columns.
  Term moved(const Term& term, const Variables& columns, const Vector& coefs) const {
    Variables all = term.variables;
    Vector theta = term.theta;
    for (Index k = 0; k < coefs.size(); ++k) {
      const auto is_same = [&](const Variable& own) { return own.column == columns[k].column; };
      const auto at = std::find_if(all.begin(), all.end(), is_same);
      const Index position = width_of({all.begin(), at});
      if (at == all.end()) all.push_back(columns[k]);
      theta.conservativeResizeLike(Vector::Zero(width_of(all)));
      theta[position] += coefs[k];
    }
    return {all, theta, shape_, problem_.rows()};
  }

  // By what links in their indices would gain to first order, less what their variables cost.
  std::vector<Candidate> ranked(const std::vector<Start>& starts, const Linearization& near) const {
    const double unit = problem_.family->dispersion(near.residual.squaredNorm());
    const Index size = shape_.degree + 1;
    std::vector<Candidate> order;
    for (Index k = 0; k < length(starts); ++k) {
      Matrix basis(problem_.rows(), size * length(starts[k]));
      double cost = 0;
      for (Index t = 0; t < length(starts[k]); ++t) {
        starts[k][t].basis(0, basis.middleCols(t * size, size));
        cost += structures().parameter_penalty() * starts[k][t].size();
      }
      const double gain = near.beside(basis).gain / unit;
      if (count_ > 0 || gain >= options_.penalty / tuning::kDoubt)
        order.push_back({k, gain - cost});
    }
    std::sort(order.begin(), order.end());
    order.resize(std::min(length(order), tuning::kMoves + 1));
    return order;
  }

  // The joint fit. New links stay at least cubic until the indices have found their directions.
  Model with_start(const Start& start) const {
    const double penalty = structures().parameter_penalty();
    const DegreeChoice flexible{
        std::clamp(tuning::kBeamDegree, links_.lowest_degree, shape_.degree), penalty};
    const DegreeChoice any{links_.lowest_degree, penalty};
    Model larger = model_;
    for (const Term& term : start) {
      larger.terms.push_back(term);
      larger = Model::fit(problem_, larger.terms, larger.eta, &flexible);
    }
    larger = settled(std::move(larger));
    for (Index k = 0; k < length(start); ++k) {
      larger = larger.with_last(length(model_.terms));
      larger = larger.with(problem_, larger.last().with_shape(shape_), &any);
    }
    return larger;
  }

  bool add_best(const std::vector<Start>& starts, const EntryTest& test) {
    const Structures rules = structures();
    const double bar = count_ > 0 ? kInfinity : rules.criterion(model_);
    for (const Candidate& candidate : ranked(starts, test.near())) {
      Model larger = with_start(starts[candidate.column]);
      if (length(larger.columns()) > options_.max_features) return !(capped_ = true);
      if (count_ == 0 && !passes(larger, test)) continue;
      larger = rules.pruned(std::move(larger));
      if (!(rules.criterion(larger) < bar - tuning::kTolerance)) continue;
      if (count_ > 0 && length(larger.terms) > count_) continue;
      model_ = std::move(larger);
      return true;
    }
    return false;
  }

  bool passes(const Model& larger, const EntryTest& test) const {
    if (larger.misfit > model_.misfit - options_.penalty) return false;
    // A new variable has been tested already.
    if (length(larger.columns()) > length(model_.columns())) return true;
    Freedom freedom{-1, 0};
    for (Index t = length(model_.terms); t < length(larger.terms); ++t) {
      freedom.levels += larger.terms[t].width();
      freedom.bends += larger.terms[t].link.degree() - 1;
    }
    return on_one_line(test.t_statistic(larger.eta - model_.eta), freedom) >= options_.penalty;
  }

  bool add_index() {
    const Model current = model_;
    const EntryTest test(problem_, current, test_);
    std::vector<Start> starts = start_from_search(false);
    for (Start& start : starts_from_products(test)) starts.push_back(std::move(start));
    for (Term& term : starts_within(problem_, model_, shape_)) starts.push_back({std::move(term)});
    return add_best(starts, test) || (!capped_ && add_best(start_from_search(true), test));
  }

  const Source& source_;
  Problem problem_;
  Model model_;
  const SearchOptions& options_;
  RefineOptions links_;
  Index count_;
  TestOptions test_;
  ColumnPool pool_;
  CategoryScan categories_;
  Shape shape_;
  Indices logged_, tried_logarithm_;
  bool capped_ = false;
};

}  // namespace

IndicesResult further_indices(const Source& source, Fit first, const SearchOptions& options,
                              const RefineOptions& links, Index count) {
  require(first.problem.rows() == source.rows(), "the fit must have the source's rows");
  const SearchOptions own = including_unwhitened(options, first);
  return IndicesSearch(source, std::move(first), own, links, count).run();
}

}  // namespace singleindex
