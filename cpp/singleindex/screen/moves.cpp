#include "singleindex/screen/moves.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "singleindex/base/cross.hpp"
#include "singleindex/screen/screen.hpp"

namespace singleindex {
namespace {

constexpr Index kNarrow = 32;
constexpr Index kClimbShortlist = 24;
// A candidate with less than this share outside the model is a copy of what the model holds.
constexpr double kDistinct = 1e-10;

Vector standardized_index(const IndexFit& fit) {
  const double spread = std::sqrt(fit.z.squaredNorm() / fit.z.size());
  return spread > 0 ? Vector(fit.z / spread) : fit.z;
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

Vector appended(const Vector& theta, double value) {
  Vector longer(theta.size() + 1);
  longer << theta, value;
  return longer;
}

}  // namespace

Matrix explore_vectors(const IndexFit& fit, const Linearization& near) {
  Matrix vectors(near.root.size(), 3);
  vectors.col(0) = near.slope.cwiseProduct(near.residual);
  vectors.col(1) = near.root.cwiseProduct(near.residual);
  vectors.col(2) = vectors.col(1).cwiseProduct(standardized_index(fit));
  return vectors;
}

Indices shortlist(const Ranking& ranking, Index model, const Indices& support, Index each) {
  Indices columns;
  for (const Index list : {2 * model, 2 * model + 1}) {
    Index taken = 0;
    for (const Candidate& leader : ranking.leaders[list]) {
      if (!contains(support, leader.column) && taken++ < each) columns.push_back(leader.column);
    }
  }
  std::sort(columns.begin(), columns.end());
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
  return columns;
}

bool is_narrow(const Source& source) { return source.cols() <= kNarrow; }

Indices other_columns(const Source& source, const Indices& support) {
  Indices columns;
  for (Index j = 0; j < source.cols(); ++j) {
    if (!contains(support, j)) columns.push_back(j);
  }
  return columns;
}

Indices scan_for_additions(const Source& source, const Indices& support, const IndexFit& fit,
                           const Linearization& near) {
  if (is_narrow(source)) return other_columns(source, support);
  const Index terms = near.jacobian.cols();
  Query query{Score::kClimb, Matrix(source.rows(), 4 + terms), kClimbShortlist + length(support)};
  const Matrix orthonormal =
      near.jacobian * near.factor.whiten(Matrix::Identity(terms, terms)).transpose();
  query.vectors << explore_vectors(fit, near), near.slope.cwiseAbs2(),
      near.slope.asDiagonal() * orthonormal;
  query.vectors.col(0) -= query.vectors.rightCols(terms) * near.whitened;
  return shortlist(source.scan(query), 0, support, kClimbShortlist);
}

std::vector<Move> tangent_moves(const IndexFit& fit, const Linearization& near,
                                const ColumnPool& pool, const Indices& candidates, Index count) {
  Matrix u(near.slope.size(), length(candidates));
  for (Index j = 0; j < u.cols(); ++j) u.col(j) = near.slope.cwiseProduct(pool[candidates[j]]);
  const Matrix inside = near.factor.whiten(cross(near.jacobian, u));
  const Vector pull = cross(u, near.residual) - cross(inside, near.whitened);
  Vector outside(u.cols()), gains(u.cols());
  for (Index j = 0; j < u.cols(); ++j) {
    const double whole = u.col(j).squaredNorm();
    outside[j] = whole - inside.col(j).squaredNorm();
    gains[j] = outside[j] > kDistinct * whole ? square(pull[j]) / outside[j] : 0;
  }
  std::vector<Move> moves;
  for (const Index j : best_positions(gains, count)) {
    const double coef = pull[j] / outside[j];
    const Vector rest = fit.theta + near.index_step(near.whitened - coef * inside.col(j));
    moves.push_back({candidates[j], gains[j], appended(rest, coef)});
  }
  return moves;
}

// For orthonormal z and x, h_k(z cos a + x sin a) = sum_j sqrt(C(k, j)) cos^(k-j) a sin^j a
// h_{k-j}(z) h_j(x). So the response's moments with h_i(z) h_j(x) give the link's coefficients,
// and the variance they explain, at every angle.
std::vector<Move> turning_moves(const Problem& problem, const IndexFit& fit,
                                const Linearization& near, const ColumnPool& pool,
                                const Indices& candidates, Index count) {
  const double n = problem.rows(), root2 = std::sqrt(2.0), root3 = std::sqrt(3.0);
  const Vector z = standardized_index(fit);
  const auto w = problem.weights.array();
  Matrix with_z(problem.rows(), 3), with_x(problem.rows(), 3);
  with_z.col(0) = z;
  with_z.col(1) = (z.array().square() - 1) / root2;
  with_z.col(2) = z.array() * (z.array().square() - 3) / (root2 * root3);
  with_x.col(0) = near.root.cwiseProduct(near.residual) / n;
  with_x.col(1) = with_x.col(0).cwiseProduct(z);
  with_x.col(2) = with_x.col(0).cwiseProduct(with_z.col(1));
  const Vector precision = near.root.cwiseAbs2();
  Vector signal = fit.eta - problem.controls * fit.control_coefs;
  signal.array() -= signal.dot(precision) / precision.sum();
  Vector own = cross(with_z, signal.cwiseProduct(precision) / n + with_x.col(0));
  if (fit.theta.size() == 0) own.setZero();

  const Index size = length(candidates);
  Matrix x(problem.rows(), size);
  Vector overlap(size), spread(size);
  for (Index j = 0; j < size; ++j) {
    const Vector& column = pool[candidates[j]];
    overlap[j] = (w * z.array() * column.array()).mean();
    x.col(j) = column - overlap[j] * z;
    spread[j] = std::sqrt((w * x.col(j).array().square()).mean());
    x.col(j) *= square(spread[j]) > kDistinct ? 1 / spread[j] : 0;
  }
  const Matrix first = cross(with_x, x);
  const Matrix second = cross(with_x.leftCols(2), x.cwiseAbs2());

  constexpr std::array kSines{0.2, 0.35, 0.5, 0.6, 0.71, 0.85, 1.0};
  Vector gains = Vector::Zero(size), sines(size);
  for (Index j = 0; j < size; ++j) {
    // h2(x) is made orthonormal in the sample: skewed and binary columns are far from normal.
    const auto values = x.col(j).array();
    const double skewness = (w * values * values.square()).mean();
    const double curvature = (w * values.square().square()).mean() - 1 - square(skewness);
    if (curvature < -0.5) continue;  // Only a column of zeros.
    const double gain = curvature > 1e-6 ? 1 / std::sqrt(curvature) : 0;
    const Eigen::Vector2d bend = (second.col(j) - skewness * first.col(j).head(2)) * gain;
    for (const double size_of_sine : kSines) {
      for (const double s : {size_of_sine, -size_of_sine}) {
        const double c = std::sqrt(1 - s * s);
        const Eigen::Vector3d link(
            own[0] * c + first(0, j) * s,
            own[1] * c * c + root2 * first(1, j) * c * s + bend[0] * s * s,
            own[2] * c * c * c + root3 * c * s * (first(2, j) * c + bend[1] * s));
        const double explained = (link.squaredNorm() - own.squaredNorm()) * n * n / precision.sum();
        if (explained <= gains[j]) continue;
        gains[j] = explained;
        sines[j] = s;
      }
    }
  }

  std::vector<Move> moves;
  const double per_z = fit.theta.size() > 0 ? z.norm() / std::max(fit.z.norm(), 1e-300) : 0;
  for (const Index j : best_positions(gains, count)) {
    const double on_x = sines[j] / spread[j];
    const double on_z = std::sqrt(1 - square(sines[j])) - on_x * overlap[j];
    moves.push_back({candidates[j], gains[j], appended(on_z * per_z * fit.theta, on_x)});
  }
  return moves;
}

}  // namespace singleindex
