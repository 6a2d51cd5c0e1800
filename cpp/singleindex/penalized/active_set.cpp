#include "singleindex/penalized/active_set.hpp"

#include <numeric>
#include <utility>

#include "singleindex/base/cross.hpp"

namespace singleindex {
namespace {

// With the Gram matrix an update costs one operation for each column in play, not two for each
// row.
constexpr Index kGramColumnsPerRow = 2;
// Past this order neither that matrix nor a factorisation is worth its memory.
constexpr Index kMaxGram = 3000;
constexpr Index kMaxSweeps = 100'000;
constexpr int kMaxNewtonSteps = 8;
// Past this order, conjugate gradients solve a ridge sooner than a factorisation.
constexpr Index kCheapNewton = 200;

}  // namespace

Index ActiveSet::most_in_gram() const {
  return lean_ ? 0 : std::min(kMaxGram, kGramColumnsPerRow * target_.size());
}

void ActiveSet::reset(Vector target, bool ridge) {
  lean_ = ridge && size() > kCheapNewton;
  target_ = std::move(target);
  coefs_.resize(0);
  residual_.resize(0);
}

void ActiveSet::append(Matrix columns, const VectorView& coefs) {
  const Index old = size(), more = columns.cols(), total = old + more;
  if (old == 0 && design_.cols() < total) {
    design_ = std::move(columns);
  } else {
    if (design_.cols() < total) design_.conservativeResize(columns.rows(), total + total / 2);
    design_.middleCols(old, more) = columns;
  }
  const auto added = design_.middleCols(old, more);
  if (!coefs.isZero(0)) residual_.resize(0);
  coefs_.conservativeResize(total);
  coefs_.tail(more) = coefs;
  curvatures_.conservativeResize(total);
  curvatures_.tail(more) = added.colwise().squaredNorm().cwiseMax(1e-12);
  with_target_.conservativeResize(total);
  cross(added, target_, with_target_.tail(more));
  if (!has_gram()) return;
  const Index room = std::min(design_.cols(), most_in_gram());
  if (gram_.cols() < total) gram_.conservativeResize(room, room);
  cross(design_.leftCols(old), added, gram_.block(0, old, old, more));
  gram_.block(old, 0, more, old) = gram_.block(0, old, old, more).transpose();
  gram_.block(old, old, more, more) = gram(added);
}

void ActiveSet::keep(const Indices& positions) {
  const Index count = length(positions);
  const bool had_gram = has_gram();
  for (Index j = 0; j < count; ++j) {
    design_.col(j) = design_.col(positions[j]);
    for (Index i = 0; had_gram && i < count; ++i) gram_(i, j) = gram_(positions[i], positions[j]);
  }
  coefs_ = coefs_(positions).eval();
  with_target_ = with_target_(positions).eval();
  curvatures_ = curvatures_(positions).eval();
  if (has_gram() && !had_gram) gram_ = gram(design_.leftCols(count));
}

Indices ActiveSet::nonzero() const {
  Indices positions;
  for (Index j = 0; j < size(); ++j) {
    if (coefs_[j] != 0) positions.push_back(j);
  }
  return positions;
}

const Vector& ActiveSet::residual() const {
  if (residual_.size() > 0) return residual_;
  residual_ = target_;
  if (size() > 0) residual_.noalias() -= design_.leftCols(size()) * coefs_;
  return residual_;
}

Hessian ActiveSet::hessian(const Indices& active) const {
  const bool known = has_gram() && length(active) <= target_.size();
  return known ? Hessian::from_gram(gram_(active, active))
               : Hessian::from_columns(design_(Eigen::placeholders::all, active));
}

Vector ActiveSet::fall_in_scores(const Indices& active, const Vector& change) const {
  const Matrix& columns = has_gram() ? gram_ : design_;
  Vector sum = Vector::Zero(has_gram() ? size() : target_.size());
  for (Index k = 0; k < change.size(); ++k)
    sum += change[k] * columns.col(active[k]).head(sum.size());
  return has_gram() ? sum : Vector(cross(design_.leftCols(size()), sum));
}

void ActiveSet::sweep(const std::vector<Penalty>& penalties) {
  Vector left = has_gram() ? Vector() : residual();
  for (Index j = 0; j < size(); ++j) {
    const double score = has_gram() ? scores_[j] : design_.col(j).dot(left);
    if (coefs_[j] == 0 && std::abs(score) <= penalties[j].level) continue;
    const double next = penalties[j].prox(score + curvatures_[j] * coefs_[j], curvatures_[j]);
    const double change = next - coefs_[j];
    coefs_[j] = next;
    if (has_gram()) {
      scores_ -= change * gram_.col(j).head(size());
    } else {
      left -= change * design_.col(j);
    }
  }
  if (!has_gram()) scores_ = cross(design_.leftCols(size()), left);
}

// Coordinate descent is slow on correlated columns, so extrapolate from the `earlier` iterate.
// That costs no products, because the scores are linear in the coefficients.
void ActiveSet::extrapolate(const std::vector<Penalty>& penalties, const Iterate& earlier) {
  Vector way = coefs_ - earlier.coefs, response = earlier.scores - scores_;
  for (Index j = 0; j < size(); ++j) {
    if (coefs_[j] != 0 || way[j] == 0) continue;
    response -= way[j] * gram_.col(j).head(size());
    way[j] = 0;
  }
  const double slope = way.dot(scores_), curvature = way.dot(response);
  double best = 0, least = 0;
  for (double length = 0.125; length < 1000; length *= 1.5) {
    double rise = length * (length * curvature / 2 - slope);
    for (Index j = 0; j < size(); ++j) {
      if (way[j] != 0)
        rise += penalties[j].value(coefs_[j] + length * way[j]) - penalties[j].value(coefs_[j]);
    }
    if (!(rise < least)) break;
    best = length;
    least = rise;
  }
  coefs_ += best * way;
  scores_ -= best * response;
}

// While no coefficient changes sign or piece, the objective is quadratic and one solve finishes
// what would take many sweeps. Returns whether a coefficient reached zero, so that another step
// on the smaller set is worth taking.
bool ActiveSet::newton_step(const std::vector<Penalty>& penalties) {
  const Indices active = nonzero();
  const Index count = length(active);
  const Vector from = coefs_(active), scores = scores_(active);
  Vector downhill(count), ridges(count), concavities(count);
  for (Index k = 0; k < count; ++k) {
    const Penalty& penalty = penalties[active[k]];
    downhill[k] = scores[k] - penalty.derivative(from[k]);
    ridges[k] = penalty.ridge;
    concavities[k] = penalty.concavity(from[k]);
  }
  Hessian curvature = hessian(active);
  // Without its concave part the model lies above the objective, so its step still descends.
  if (!curvature.factorize(ridges - concavities) && !curvature.factorize(ridges)) return false;
  const Vector step = curvature.solve(downhill);

  const auto stops_at_zero = [&](Index k) {
    return penalties[active[k]].level > 0 && step[k] * from[k] < 0;
  };
  double first_zero = 1;
  for (Index k = 0; k < count; ++k) {
    if (stops_at_zero(k)) first_zero = std::min(first_zero, -from[k] / step[k]);
  }
  for (const double length : {1.0, std::sqrt(first_zero), first_zero, first_zero / 4}) {
    Vector change = length * step;
    double rise = 0;
    for (Index k = 0; k < count; ++k) {
      if (stops_at_zero(k) && length >= -from[k] / step[k]) change[k] = -from[k];
      rise += penalties[active[k]].value(from[k] + change[k]) - penalties[active[k]].value(from[k]);
    }
    const Vector fall = fall_in_scores(active, change);
    rise += change.dot(fall(active) / 2 - scores);
    if (!(rise <= 1e-15)) continue;
    coefs_(active) += change;
    scores_ -= fall;
    return first_zero < 1 && length >= first_zero;
  }
  return false;
}

// Under a ridge alone the objective is quadratic, and principal components make it nearly diagonal.
bool ActiveSet::conjugate_gradients(const std::vector<Penalty>& penalties, double tolerance,
                                    const Context& context) {
  Vector ridges(size()), way = Vector::Zero(size());
  for (Index j = 0; j < size(); ++j) ridges[j] = penalties[j].ridge;
  Indices all(size());
  std::iota(all.begin(), all.end(), 0);
  double before = 1;
  for (Index steps = 0; steps < kMaxSweeps; ++steps) {
    const Vector downhill = scores_ - ridges.cwiseProduct(coefs_);
    if (downhill.lpNorm<Eigen::Infinity>() <= tolerance) return true;
    context.poll();
    const Vector scaled = downhill.cwiseQuotient(curvatures_ + ridges);
    const double now = scaled.dot(downhill);
    way = scaled + now / std::exchange(before, now) * way;
    const Vector fall = fall_in_scores(all, way);
    const double length = now / way.dot(fall + ridges.cwiseProduct(way));
    coefs_ += length * way;
    scores_ -= length * fall;
    residual_.resize(0);
  }
  return false;
}

bool ActiveSet::solve(const std::vector<Penalty>& penalties, double tolerance,
                      const Context& context) {
  if (size() == 0) return true;
  scores_ = has_gram() ? Vector(with_target_ - gram_.topLeftCorner(size(), size()) * coefs_)
                       : Vector(cross(design_.leftCols(size()), residual()));
  // Under a ridge alone, Newton's step is the answer, and is always taken while it is cheap.
  const bool smooth = std::all_of(penalties.begin(), penalties.end(),
                                  [](const Penalty& own) { return own.level == 0; });
  if (smooth && size() > kCheapNewton) return conjugate_gradients(penalties, tolerance, context);
  Iterate old{coefs_, scores_}, older = old;
  const bool had_start = !coefs_.isZero(0);
  for (Index sweeps = 0, since_newton = 0; sweeps < kMaxSweeps; ++sweeps) {
    double worst = 0;
    Index active = 0;
    for (Index j = 0; j < size(); ++j) {
      worst = std::max(worst, penalties[j].violation(coefs_[j], scores_[j]));
      active += coefs_[j] != 0;
    }
    if (worst <= tolerance && !(smooth && sweeps < 2 - had_start)) return true;
    context.poll();
    // Sweep until the sweeps have cost about as much as a factorisation would.
    const Index order = std::min(active, target_.size());
    if (0 < order && order <= kMaxGram &&
        ++since_newton > (smooth ? 0 : 4 + order / (has_gram() ? 5 : 20))) {
      for (int step = 0; step < kMaxNewtonSteps && newton_step(penalties); ++step) context.poll();
      since_newton = 0;
    }
    if (has_gram() && sweeps % 2 == 1) {
      extrapolate(penalties, older);
      older = std::exchange(old, {coefs_, scores_});
    }
    residual_.resize(0);
    sweep(penalties);
    residual_.resize(0);
  }
  return false;
}

double ActiveSet::freedom(const std::vector<Penalty>& penalties) const {
  double sum = 0;
  for (const Index j : nonzero()) sum += curvatures_[j] / (curvatures_[j] + penalties[j].ridge);
  return sum;
}

Vector ActiveSet::leverage(const std::vector<Penalty>& penalties) const {
  const Indices active = nonzero();
  if (active.empty()) return Vector::Zero(target_.size());
  Vector ridges(length(active));
  for (Index k = 0; k < ridges.size(); ++k) ridges[k] = penalties[active[k]].ridge + 1e-9;
  Hessian curvature = hessian(active);
  if (!curvature.factorize(ridges)) return Vector::Ones(target_.size());
  return curvature.leverage(design_.leftCols(size()), active);
}

}  // namespace singleindex
