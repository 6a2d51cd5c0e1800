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

// For orthonormal z and x, h_k(z cos a + x sin a) = sum_j sqrt(C(k, j)) cos^(k-j) a sin^j a
// h_{k-j}(z) h_j(x). So the response's moments with h_i(z) h_j(x) give the link's coefficients,
// and the variance they explain, at every angle.
std::vector<Move> turning_moves(const Problem& problem, const Model& model,
                                const Variables& variables, Index count) {
  const Variables candidates = single_columns(variables);
  const double n = problem.rows(), root2 = std::sqrt(2.0), root3 = std::sqrt(3.0);
  const Term& term = model.last();
  const Vector z = standardized_index(term);
  const auto w = problem.weights().array();
  const auto moment_weights = [&](const Vector& values) -> Vector {
    return w * (values.array() - problem.weights().dot(values) / n) / n;
  };
  Matrix with_z(problem.rows(), 3), with_x(problem.rows(), 3);
  with_z.col(0) = z;
  with_z.col(1) = (z.array().square() - 1) / root2;
  with_z.col(2) = z.array() * (z.array().square() - 3) / (root2 * root3);
  with_x.col(0) = moment_weights(problem.family->response() - model.eta);
  with_x.col(1) = with_x.col(0).cwiseProduct(z);
  with_x.col(2) = with_x.col(0).cwiseProduct(with_z.col(1));
  const Vector signal = moment_weights(model.eta - model.controls_part(problem));
  Vector own = cross(with_z, signal + with_x.col(0));
  if (term.size() == 0) own.setZero();

  const Index size = length(candidates);
  Matrix x(problem.rows(), size);
  Vector overlap(size), spread(size);
  for (Index j = 0; j < size; ++j) {
    const auto column = candidates[j].values->col(0);
    overlap[j] = (w * z.array() * column.array()).mean();
    x.col(j) = column - overlap[j] * z;
    spread[j] = std::sqrt((w * x.col(j).array().square()).mean());
    x.col(j) *= square(spread[j]) > kDistinct ? 1 / spread[j] : 0;
  }
  const Matrix first = cross(with_x, x);
  const Matrix second = cross(with_x.leftCols(2), x.cwiseAbs2());

  Vector gains = Vector::Zero(size), sines(size);
  for (Index j = 0; j < size; ++j) {
    if (!(square(spread[j]) > kDistinct)) continue;
    // h2(x) is made orthonormal in the sample: skewed and binary columns are far from normal.
    const auto values = x.col(j).array();
    const double skewness = (w * values * values.square()).mean();
    const double variance = (w * values.square().square()).mean() - 1 - square(skewness);
    const double gain = variance > std::sqrt(kExactFit) ? 1 / std::sqrt(variance) : 0;
    const Eigen::Vector2d bend = (second.col(j) - skewness * first.col(j).head(2)) * gain;
    for (const double size_of_sine : tuning::kSines) {
      for (const double s : {size_of_sine, -size_of_sine}) {
        const double c = std::sqrt(1 - s * s);
        const Eigen::Vector3d link(
            own[0] * c + first(0, j) * s,
            own[1] * c * c + root2 * first(1, j) * c * s + bend[0] * s * s,
            own[2] * c * c * c + root3 * c * s * (first(2, j) * c + bend[1] * s));
        const double explained = (link.squaredNorm() - own.squaredNorm()) * n;
        if (explained <= gains[j]) continue;
        gains[j] = explained;
        sines[j] = s;
      }
    }
  }

  std::vector<Move> moves;
  const double per_z = z.norm() > 0 ? z.norm() / term.z.norm() : 0;
  for (const Index j : best_positions(gains, count)) {
    const double on_x = sines[j] / spread[j];
    const double on_z = std::sqrt(1 - square(sines[j])) - on_x * overlap[j];
    moves.push_back(
        {candidates[j], gains[j], appended(on_z * per_z * term.theta, Vector::Constant(1, on_x))});
  }
  return moves;
}

}  // namespace singleindex
