#include "singleindex/sieve/tensor_screen.hpp"

#include <cmath>

#include "singleindex/basis/multi_index.hpp"
#include "singleindex/pass/pool.hpp"
#include "singleindex/pass/tensor_model.hpp"
#include "singleindex/search/entry_test.hpp"

namespace singleindex {
namespace {

constexpr Index kRescored = 6;
constexpr double kMaxMonomialCells = 1 << 27;

bool has_table_room(Index selected, Index degree, Index rows) {
  // The tables for all powers of a candidate add up to this many monomials.
  const auto monomials = count_terms(selected + 1, 2 * degree - 1);
  return monomials && static_cast<double>(*monomials) * rows <= kMaxMonomialCells;
}

// Near saturation log RSS falls without bound whatever is added, so a tenth of the rows is kept
// free.
bool has_room(const TensorModel& model, Index rows) {
  Index terms = model.rank();
  for (const Indices& powers : model.terms()) terms += model.degree() - total_degree(powers);
  return terms <= rows - std::max<Index>(2, rows / 10) &&
         has_table_room(model.axes().cols(), model.degree(), rows);
}

// The pass ranks by moments; exact gains decide among its leaders, which ascend.
Index largest_gain(const Source& source, const Indices& leaders, const TensorModel& model,
                   const ColumnPool& pool) {
  Vector gains(length(leaders));
  source.context().for_each(gains.size(), source.rows() * model.rank() * model.axes().cols(),
                            [&](Index k, int) { gains[k] = model.gain(pool[leaders[k]]); });
  Candidate best{-1, 0};
  for (Index k = 0; k < gains.size(); ++k) {
    if (gains[k] > best.score * (1 + kTie)) best = {leaders[k], gains[k]};
  }
  return best.column;
}

// The leader whose block of terms has the highest statistic in the entry test, with that statistic.
Candidate strongest_evidence(Problem problem, const Indices& leaders, Indices selected,
                             const TensorModel& model, const ColumnPool& pool) {
  const Vector per_root = model.root_weights().cwiseInverse();
  problem.controls = per_root.asDiagonal() * model.values().rightCols(model.rank() - 1);
  const Model current = Model::constant(problem);
  const EntryTest test(problem, current, {});
  Candidate best{-1, -kInfinity};
  selected.push_back(-1);
  for (const Index column : leaders) {
    selected.back() = column;
    const TensorModel larger(problem.weights(), problem.family->response(), pool.matrix(selected),
                             model.degree(), problem.context);
    if (larger.rank() <= model.rank()) continue;
    const Vector change = per_root.cwiseProduct(model.residual() - larger.residual());
    const double statistic = std::max(
        test.of(pool[column]).statistic,
        on_one_freedom(test.of(change, change, {}).statistic, larger.rank() - model.rank()));
    if (statistic > best.score + kTie) best = {column, statistic};
  }
  return best;
}

}  // namespace

TensorScreenResult tensor_screen(const Source& source, const Problem& problem,
                                 const TensorScreenOptions& options) {
  const Vector& response = problem.family->response();
  const Index degree = options.degree;
  require(response.size() == source.rows(), "there must be one response for each row");
  require(degree >= 1, "the degree must be at least 1");
  const Index rows = source.rows();
  require(count_terms(length(options.include), degree).value_or(rows) < rows,
          "the tensor basis of the included columns has as many terms as there are rows; "
          "include fewer columns or lower the degree");
  require(has_table_room(length(options.include), degree, rows),
          "the tensor screen would need more than 1 GiB for its table of monomials; "
          "include fewer columns or lower the degree");
  const double exact =
      kExactFit * TensorModel(source.weights(), response, Matrix(rows, 0), degree).rss();

  ColumnPool pool(source);
  Indices selected = options.include;
  pool.hold(selected);
  const auto scan = [&](bool every_column) {
    return source.rank(
        TensorQuery{{kRescored, every_column}, response, pool.matrix(selected), degree});
  };
  Ranking ranking = scan(true);
  TensorScreenResult result;
  result.first_gains = ranking.scores;
  double least = kInfinity, unconfirmed = 0;
  Candidate entered{-1, kInfinity};
  for (Index rises = 0;;) {
    const TensorModel model(source.weights(), response, pool.matrix(selected), degree,
                            source.context());
    double criterion =
        problem.family->effective_rows() * std::log(std::max({model.rss(), exact, 1e-300}) / rows) +
        options.penalty * model.rank() + unconfirmed;
    if (std::isfinite(entered.score)) {
      const double allowed = result.path.back().criterion - entered.score + options.critical_value;
      unconfirmed += std::max(allowed - criterion, 0.0);
      criterion = std::max(allowed, criterion);
    }
    rises = !result.path.empty() && criterion >= result.path.back().criterion ? rises + 1 : 0;
    result.path.push_back({entered.column, true, model.rss(), model.rank(), criterion});
    if (criterion < least) {
      least = criterion;
      result.support = selected;
    }
    if (rises >= options.patience || model.rss() <= exact) break;
    if (length(selected) == source.cols()) break;
    if (length(selected) >= options.max_features || !has_room(model, rows)) {
      if (result.support == selected) result.stop = SearchStop::kMaxFeatures;
      break;
    }
    if (entered.column >= 0) ranking = scan(false);
    Indices leaders, wanted = selected;
    for (const Candidate& leader : ranking.leaders[0]) leaders.push_back(leader.column);
    leaders = sorted(std::move(leaders));
    wanted.insert(wanted.end(), leaders.begin(), leaders.end());
    pool.hold(std::move(wanted));
    entered = options.critical_value > 0
                  ? strongest_evidence(problem, leaders, selected, model, pool)
                  : Candidate{largest_gain(source, leaders, model, pool), kInfinity};
    if (entered.column < 0) break;
    selected.push_back(entered.column);
  }
  return result;
}

}  // namespace singleindex
