#include "singleindex/search/moves.hpp"

#include <cmath>

#include "singleindex/base/cross.hpp"
#include "singleindex/base/tails.hpp"
#include "singleindex/search/options.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

Vector standardized_index(const Term& term) {
  const double spread = std::sqrt(term.z.squaredNorm() / term.z.size());
  return spread > 0 ? Vector(term.z / spread) : term.z;
}

// Positions of the largest positive gains. Candidates ascend, so near ties go to the lowest.
Indices best_positions(Vector gains, Index count) {
  Indices best;
  while (length(best) < count) {
    Index leader = -1;
    for (Index j = 0; j < gains.size(); ++j) {
      if (gains[j] > (leader < 0 ? 0 : gains[leader] * (1 + kTie))) leader = j;
    }
    if (leader < 0) break;
    best.push_back(leader);
    // Whatever ties with the leader is a copy of it.
    gains = (gains.array() >= gains[leader] * (1 - kTie)).select(0, gains);
  }
  return best;
}

Vector appended(const Vector& theta, const VectorView& more) {
  Vector longer(theta.size() + more.size());
  longer << theta, more;
  return longer;
}

Variables single_columns(Variables variables) {
  const auto is_wide = [](const Variable& variable) { return variable.width() > 1; };
  variables.erase(std::remove_if(variables.begin(), variables.end(), is_wide), variables.end());
  return variables;
}

std::vector<Move> category_moves(const Problem& problem, const Model& model,
                                 const Linearization& near, const Variables& candidates) {
  std::vector<Move> moves;
  const double unit = problem.family->dispersion(near.residual.squaredNorm());
  for (const Variable& variable : candidates) {
    if (variable.width() == 1) continue;
    const auto [coefs, gain, rank, step] = near.extension(*variable.values);
    if (!(gain > 0)) continue;
    moves.push_back({variable, unit * on_one_freedom(gain / unit, rank),
                     appended(model.last().theta + near.index_steps(step).back(), coefs)});
  }
  return moves;
}

}  // namespace

TangentQuery tangent_query(const Linearization& near, Outliers outliers, Index keep) {
  const Vector& slope = near.jacobian.slope;
  Matrix projections = near.jacobian.values * near.factor.inverse_root().transpose();
  near.working.weigh_transposed(projections);
  projections.array().colwise() *= slope.array();
  Vector scores = slope.cwiseProduct(near.working.row_scores()) - projections * near.coordinates;
  return {{keep},
          std::move(scores),
          slope.cwiseProduct(near.working.root).cwiseAbs2(),
          std::move(projections),
          near.working.whitening.variance,
          outliers == Outliers::kAsMeasured};
}

QuadraticQuery quadratic_query(const Model& model, const WorkingProblem& working, Index keep) {
  const Vector scores = working.row_scores();
  return {{keep},
          scores,
          scores.cwiseProduct(standardized_index(model.last())),
          working.whitening.variance};
}

void append_leaders(const std::vector<Candidate>& leaders, const Indices& support, Index count,
                    Indices& out) {
  for (const Candidate& leader : leaders) {
    if (!contains(support, leader.column) && count-- > 0) out.push_back(leader.column);
  }
}

bool is_narrow(const Source& source) { return source.cols() <= 2 * tuning::kShortlist; }

Indices other_columns(const Source& source, const Indices& support) {
  Indices columns;
  for (Index j = 0; j < source.cols(); ++j) {
    if (!contains(support, j) && source.options().levels.count(j) == 0) columns.push_back(j);
  }
  return columns;
}

std::vector<Move> tangent_moves(const Problem& problem, const Model& model,
                                const Linearization& near, const Variables& variables,
                                Index count) {
  const Variables candidates = single_columns(variables);
  // A few at a time: with many rows, fresh memory for all would cost more than the products.
  constexpr Index kGroup = 12;
  const Index size = length(candidates);
  Matrix room(near.residual.size(), std::min(size, kGroup)), inside(near.coordinates.size(), size);
  Vector scores(size), whole(size);
  for (Index first = 0; first < size; first += kGroup) {
    auto u = room.leftCols(std::min(kGroup, size - first));
    for (Index j = 0; j < u.cols(); ++j) {
      u.col(j) = near.jacobian.slope.cwiseProduct(candidates[first + j].values->col(0));
    }
    near.working.weigh(u);
    cross(near.jacobian.values, u, inside.middleCols(first, u.cols()));
    cross(u, near.residual, scores.segment(first, u.cols()));
    for (Index j = 0; j < u.cols(); ++j) whole[first + j] = u.col(j).squaredNorm();
  }
  inside = near.factor.whiten(std::move(inside));
  scores -= cross(inside, near.coordinates);
  Vector outside(size), gains(size);
  for (Index j = 0; j < size; ++j) {
    outside[j] = whole[j] - inside.col(j).squaredNorm();
    gains[j] = outside[j] > kDistinct * whole[j] ? square(scores[j]) / outside[j] : 0;
  }
  std::vector<Move> moves = category_moves(problem, model, near, variables);
  for (const Index j : best_positions(gains, count)) {
    const double coef = scores[j] / outside[j];
    const Vector change = near.index_steps(near.coordinates - coef * inside.col(j)).back();
    moves.push_back({candidates[j], gains[j],
                     appended(model.last().theta + change, Vector::Constant(1, coef))});
  }
  std::stable_sort(moves.begin(), moves.end(),
                   [](const Move& a, const Move& b) { return a.gain > b.gain * (1 + kTie); });
  moves.resize(std::min(count, length(moves)));
  return moves;
}

}  // namespace singleindex
