#include "singleindex/penalized/solver.hpp"

#include <utility>

#include "singleindex/base/cholesky.hpp"
#include "singleindex/base/cross.hpp"

namespace singleindex {
namespace {

constexpr Index kBatch = 256;
// More suspects than this cost more to fetch and check than a pass does.
constexpr Index kColumnsPerSuspect = 200;
// The Gram matrix of so many costs less than the sweeps over the rows that a path would make.
constexpr Index kFewColumns = 800;
constexpr int kMaxRounds = 10'000;

}  // namespace

PenalizedSolver::PenalizedSolver(const BlockSource& source, PenaltyFamily family, double tolerance)
    : source_(source),
      family_(std::move(family)),
      tolerance_(tolerance),
      pool_(source),
      is_member_(source.cols()) {
  require(family_.factors.size() == 0 || family_.factors.size() == source.cols(),
          "there must be one penalty factor for each column");
}

void PenalizedSolver::set_problem(Vector multiplier, const Vector& target, const Matrix& free,
                                  std::optional<Demeaning> absorbed) {
  absorbed_ = std::move(absorbed);
  multiplier_ = std::move(multiplier);
  free_basis_ = free;
  if (absorbed_) absorbed_->residualize(free_basis_);
  for (Index k = 0; k < free.cols(); ++k)
    orthonormalize(free_basis_.leftCols(k), free_basis_.col(k));
  const Vector coefs = active_.coefs();
  active_.reset(outside_free(target), family_.l1_ratio == 0);
  if (entry_levels_.size() > 0) return enter(std::exchange(members_, {}), coefs);

  // The first pass also measures the columns.
  refresh_bounds(multiplier_.cwiseProduct(residual()));
  entry_levels_.resize(source_.cols());
  Indices unpenalized;
  for (Index j = 0; j < source_.cols(); ++j) {
    entry_levels_[j] = scaling(j).constant() ? kInfinity : family_.at(1, j, scaling(j).scale).level;
    if (entry_levels_[j] == 0) unpenalized.push_back(j);
  }
  pool_.hold(unpenalized);
  enter(unpenalized, Vector::Zero(length(unpenalized)));
}

Matrix PenalizedSolver::outside_free(Matrix columns) const {
  if (absorbed_) absorbed_->residualize(columns);
  columns.noalias() -= free_basis_ * cross(free_basis_, columns);
  return columns;
}

void PenalizedSolver::enter(const Indices& columns, const Vector& coefs) {
  if (columns.empty()) return;
  Matrix design(source_.rows(), length(columns));
  for (Index j = 0; j < design.cols(); ++j)
    design.col(j) = multiplier_.cwiseProduct(pool_[columns[j]]);
  active_.append(outside_free(std::move(design)), coefs);
  for (const Index column : columns) {
    members_.push_back(column);
    is_member_[column] = true;
  }
}

void PenalizedSolver::enter_all_if_few() {
  if (source_.cols() > std::min(kFewColumns, source_.rows() / 2)) return;
  Indices rest;
  for (Index j = 0; j < source_.cols(); ++j) {
    if (!is_member_[j] && !scaling(j).constant()) rest.push_back(j);
  }
  Indices wanted = members_;
  wanted.insert(wanted.end(), rest.begin(), rest.end());
  pool_.hold(std::move(wanted));
  enter(rest, Vector::Zero(length(rest)));
  holds_all_ = true;
}

void PenalizedSolver::refresh_bounds(const Vector& direction) {
  bounds_ = source_.rank(ProductQuery{{0, true}, direction, {}}).scores;
  bounded_direction_ = direction;
}

// The columns out of play whose bound, plus `slack`, passes their penalty: likeliest first.
Indices PenalizedSolver::suspects(double alpha, double slack) const {
  std::vector<Candidate> found;
  for (Index j = 0; j < bounds_.size(); ++j) {
    if (bounds_[j] + slack > alpha * entry_levels_[j] && !is_member_[j]) {
      found.push_back({j, bounds_[j] / entry_levels_[j]});
    }
  }
  if (length(found) > kBatch && slack == 0) std::sort(found.begin(), found.end());
  Indices columns;
  for (const Candidate& candidate : found) columns.push_back(candidate.column);
  return columns;
}

Vector PenalizedSolver::scores(const Indices& columns, const Vector& direction) {
  Indices wanted = members_;
  wanted.insert(wanted.end(), columns.begin(), columns.end());
  pool_.hold(std::move(wanted));
  Vector values(length(columns));
  for (Index k = 0; k < values.size(); ++k) {
    values[k] = is_member_[columns[k]] ? 0 : pool_[columns[k]].dot(direction);
  }
  return values;
}

// Brings the worst violators among the candidates into play; returns whether there were any.
bool PenalizedSolver::admit(const Indices& candidates, double alpha, const Vector& direction) {
  for (Index first = 0; first < length(candidates); first += kBatch) {
    const Indices batch(candidates.begin() + first,
                        candidates.begin() + std::min(first + kBatch, length(candidates)));
    const Vector values = scores(batch, direction);
    std::vector<Candidate> violators;
    for (Index k = 0; k < values.size(); ++k) {
      const double excess = std::abs(values[k]) - alpha * entry_levels_[batch[k]];
      if (excess > tolerance_ && !is_member_[batch[k]]) violators.push_back({batch[k], excess});
    }
    if (violators.empty()) continue;
    std::sort(violators.begin(), violators.end());
    // Most violators stop violating once the worst have entered.
    violators.resize(std::min(length(violators), 16 + length(members_) / 2));
    Indices entering;
    for (const Candidate& violator : violators) entering.push_back(violator.column);
    enter(entering, Vector::Zero(length(entering)));
    return true;
  }
  return false;
}

void PenalizedSolver::retire_zeros() {
  Indices positions, staying;
  for (Index k = 0; k < length(members_); ++k) {
    if (coefs()[k] == 0 && entry_levels_[members_[k]] > 0) continue;
    positions.push_back(k);
    staying.push_back(members_[k]);
  }
  if (length(members_) < 16 + 5 * length(staying) / 4) return;
  for (const Index column : members_) is_member_[column] = false;
  for (const Index column : staying) is_member_[column] = true;
  active_.keep(positions);
  members_ = std::move(staying);
}

double PenalizedSolver::critical_level() {
  penalties_.assign(members_.size(), Penalty());
  active_.solve(penalties_, tolerance_, source_.context());
  const Vector direction = multiplier_.cwiseProduct(residual());
  if (!members_.empty()) refresh_bounds(direction);
  Indices leaders = suspects(0, 0);
  leaders.resize(std::min(kBatch, length(leaders)));
  const Vector values = scores(leaders, direction).cwiseAbs().cwiseQuotient(entry_levels_(leaders));
  return leaders.empty() ? 0 : values.maxCoeff();
}

void PenalizedSolver::extend_penalties(double alpha) {
  for (Index k = length(penalties_); k < length(members_); ++k) {
    penalties_.push_back(family_.at(alpha, members_[k], scaling(members_[k]).scale));
  }
}

bool PenalizedSolver::solve(double alpha) {
  penalties_.clear();
  if (holds_all_) {
    extend_penalties(alpha);
    return active_.solve(penalties_, tolerance_, source_.context());
  }
  retire_zeros();
  // The strong rule: a gradient rarely moves faster than the level does.
  Indices strong = suspects(std::max(2 * alpha - std::max(previous_alpha_, alpha), alpha / 2), 0);
  strong.resize(std::min(kBatch, length(strong)));
  previous_alpha_ = alpha;

  // Solving to the end is wasted while columns are still entering.
  double tolerance = std::max(tolerance_, 1e-3 * alpha * family_.l1_ratio);
  for (int round = 0; round < kMaxRounds; ++round) {
    extend_penalties(alpha);
    if (!active_.solve(penalties_, tolerance, source_.context())) return false;
    const Vector direction = multiplier_.cwiseProduct(residual());
    if (admit(strong, alpha, direction)) continue;
    if (std::exchange(tolerance, tolerance_) > tolerance_) continue;

    // By Cauchy-Schwarz no column's gradient has moved by more than this since the last pass.
    const Vector moved = direction - bounded_direction_;
    const double drift =
        std::sqrt(source_.rows() * moved.cwiseAbs2().cwiseQuotient(source_.weights()).sum());
    Indices remaining = suspects(alpha, drift);
    if (drift > 0 && length(remaining) > 16 + source_.cols() / kColumnsPerSuspect) {
      refresh_bounds(direction);
      remaining = suspects(alpha, 0);
    }
    if (!admit(remaining, alpha, direction)) return true;
  }
  return false;
}

Vector PenalizedSolver::index() const {
  Vector z = Vector::Zero(source_.rows());
  for (Index k = 0; k < length(members_); ++k) {
    if (coefs()[k] != 0) z += coefs()[k] * pool_[members_[k]];
  }
  return z;
}

}  // namespace singleindex
