#include "singleindex/screen/tensor_screen.hpp"

#include <cmath>

#include "singleindex/basis/multi_index.hpp"
#include "singleindex/pass/pool.hpp"
#include "singleindex/pass/tensor_model.hpp"

namespace singleindex {
namespace {

constexpr Index kRescored = 6;
constexpr double kExactFit = 1e-13;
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

// The pass ranks by moments; exact gains decide among its leaders.
Candidate best_addition(const Source& source, const Ranking& ranking, const Indices& selected,
                        const TensorModel& model, ColumnPool& pool) {
  Indices leaders;
  for (const Candidate& leader : ranking.leaders[0]) leaders.push_back(leader.column);
  std::sort(leaders.begin(), leaders.end());
  Indices wanted = leaders;
  wanted.insert(wanted.end(), selected.begin(), selected.end());
  pool.hold(wanted);

  Vector gains(length(leaders));
  source.context().for_each(gains.size(), source.rows() * model.rank() * length(selected),
                            [&](Index k, int) { gains[k] = model.gain(pool[leaders[k]]); });
  Candidate best{-1, 0};
  for (Index k = 0; k < gains.size(); ++k) {
    if (gains[k] > best.score * (1 + kTie)) best = {leaders[k], gains[k]};
  }
  return best;
}

}  // namespace

TensorScreenResult tensor_screen(const Source& source, const Vector& response, Index degree,
                                 const ScreenOptions& options) {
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
    Query query{Score::kTensor, Matrix(rows, length(selected) + 1), kRescored, every_column,
                degree};
    query.vectors << response, pool.matrix(selected);
    return source.scan(query);
  };
  Ranking ranking = scan(true);
  TensorScreenResult result;
  result.first_gains = ranking.scores;
  double least = kInfinity;
  for (Index entered = -1, rises = 0;;) {
    const TensorModel model(source.weights(), response, pool.matrix(selected), degree,
                            source.context());
    const double criterion =
        options.effective_rows * std::log(std::max({model.rss(), exact, 1e-300}) / rows) +
        options.price * model.rank();
    rises = !result.path.empty() && criterion >= result.path.back().criterion ? rises + 1 : 0;
    result.path.push_back({entered, true, model.rss(), model.rank(), criterion});
    if (criterion < least) {
      least = criterion;
      result.support = selected;
    }
    if (rises >= options.patience || model.rss() <= exact) break;
    if (length(selected) == source.cols()) break;
    if (length(selected) >= options.max_features || !has_room(model, rows)) {
      result.capped = result.support == selected;
      break;
    }
    if (entered >= 0) ranking = scan(false);
    entered = best_addition(source, ranking, selected, model, pool).column;
    if (entered < 0) break;
    selected.push_back(entered);
  }
  return result;
}

}  // namespace singleindex
