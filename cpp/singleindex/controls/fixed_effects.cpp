#include "singleindex/controls/fixed_effects.hpp"

#include <cmath>
#include <utility>

namespace singleindex {
namespace {

// Coefficients err by the square of what is left, and this is well under kAbsorbed.
constexpr double kTightest = 1e-15;
constexpr int kMaxIterations = 10'000;

}  // namespace

FixedEffects::FixedEffects(std::vector<Labels> factors, Index crossed_rank)
    : labels_(std::move(factors)), crossed_rank_(crossed_rank) {
  require(!labels_.empty() && rows() > 0, "fixed effects need a factor and a row");
  for (Index f = 0; f < length(labels_); ++f) {
    Labels& labels = labels_[f];
    require(length(labels) == rows(), "each factor must have one label for each row");
    const auto [lowest, highest] = std::minmax_element(labels.begin(), labels.end());
    require(*lowest >= 0, "labels must count from zero");
    starts_.push_back(starts_[f] + *highest + 1);
    for (std::int32_t& label : labels) label += static_cast<std::int32_t>(starts_[f]);
    if (starts_[f + 1] - starts_[f] > starts_[largest_ + 1] - starts_[largest_]) largest_ = f;
  }
}

Vector FixedEffects::predict(const VectorView& effects) const {
  Vector sums = Vector::Zero(rows());
  for (const Labels& labels : labels_) sums += effects(labels);
  return sums;
}

Demeaning::Demeaning(SharedEffects effects, Vector root_weights, double tolerance)
    : levels_(std::move(effects)),
      root_(std::move(root_weights)),
      tolerance_(std::max(tolerance, kTightest)) {
  require(root_.size() == levels_->rows(), "there must be one weight for each row");
  Eigen::ArrayXd weights = Eigen::ArrayXd::Zero(levels_->starts_.back());
  for (const auto& labels : levels_->labels_) {
    for (Index i = 0; i < root_.size(); ++i) weights[labels[i]] += square(root_[i]);
  }
  inverse_weights_ = (weights > 0).select(weights.inverse(), 0);
}

// Given the smaller factors' effects, the largest factor's are means. `largest` comes with the
// weighted sums of a column and leaves with those means. Returns the smaller factors' sums of the
// whole fit.
Demeaning::Table Demeaning::eliminated(const Table& effects, Table& largest) const {
  const auto& factors = levels_->labels_;
  const auto& own = factors[levels_->largest_];
  std::vector<const std::int32_t*> others;
  for (const auto& labels : factors) {
    if (&labels != &own) others.push_back(labels.data());
  }
  const auto smaller = [&](Index i) {
    Lanes sum = effects.col(others[0][i]);
    for (std::size_t f = 1; f < others.size(); ++f) sum += effects.col(others[f][i]);
    return sum;
  };
  for (Index i = 0, end = effects.isZero(0) ? 0 : root_.size(); i < end; ++i) {
    largest.col(own[i]) -= square(root_[i]) * smaller(i);
  }
  largest.rowwise() *= inverse_weights_.transpose();
  Table sums = Table::Zero(4, effects.cols());
  for (Index i = 0; i < root_.size(); ++i) {
    const Lanes fitted = square(root_[i]) * (smaller(i) + largest.col(own[i]));
    for (const std::int32_t* labels : others) sums.col(labels[i]) += fitted;
  }
  return sums;
}

// One factor takes means. More are solved by conjugate gradients with the largest eliminated, which
// ends in one step on a balanced panel.
Demeaning::Table Demeaning::solve(const Table& columns) const {
  const Index count = inverse_weights_.size();
  Table sums = Table::Zero(4, count);
  for (const auto& labels : levels_->labels_) {
    for (Index i = 0; i < root_.size(); ++i) sums.col(labels[i]) += root_[i] * columns.col(i);
  }
  const auto means = [&](const Table& totals) -> Table {
    return totals.rowwise() * inverse_weights_.transpose();
  };
  if (levels_->labels_.size() == 1) return means(sums);

  const Index first = levels_->starts_[levels_->largest_];
  const Index size = levels_->starts_[levels_->largest_ + 1] - first;
  const Lanes goal = tolerance_ * columns.square().rowwise().sum();
  Table effects = Table::Zero(4, count), largest = sums;
  Table left = sums - eliminated(effects, largest), direction = effects, follows;
  left.middleCols(first, size).setZero();
  Lanes previous = Lanes::Ones();
  for (int round = 0; round < kMaxIterations; ++round) {
    const Table scaled = means(left);
    const Lanes gain = (scaled * left).rowwise().sum();
    if (!(gain > goal).any()) break;
    const Lanes kept = (previous > 0).select(gain / previous, 0);
    direction = scaled + direction.colwise() * kept;
    previous = gain;
    follows.setZero(4, count);
    const Table response = eliminated(direction, follows);
    const Lanes curvature = (response * direction).rowwise().sum();
    const Lanes step = (gain > goal && curvature > 0).select(gain / curvature, 0);
    if ((step == 0).all()) break;
    effects += direction.colwise() * step;
    largest += follows.colwise() * step;
    left -= response.colwise() * step;
  }
  effects.middleCols(first, size) = largest.middleCols(first, size);
  return effects;
}

void Demeaning::residualize(Eigen::Ref<Matrix> columns) const {
  const double total = root_.squaredNorm();
  Table rows = Table::Zero(4, root_.size());
  for (Index first = 0; first < columns.cols(); first += 4) {
    auto batch = columns.middleCols(first, std::min<Index>(4, columns.cols() - first));
    const Index last = batch.cols() - 1;
    const Eigen::RowVectorXd means = root_.transpose() * batch / total;
    // A short batch repeats its last column.
    const double* from[4];
    Lanes centers, before = Lanes::Zero(), after = before;
    for (Index k = 0; k < 4; ++k) {
      from[k] = batch.col(std::min(k, last)).data();
      centers[k] = means[std::min(k, last)];
    }
    for (Index i = 0; i < root_.size(); ++i) {
      rows.col(i) = Lanes(from[0][i], from[1][i], from[2][i], from[3][i]) - root_[i] * centers;
      before += rows.col(i).square();
    }
    const Table effects = solve(rows);
    for (const auto& labels : levels_->labels_) {
      after.setZero();
      for (Index i = 0; i < root_.size(); ++i) {
        rows.col(i) -= root_[i] * effects.col(labels[i]);
        after += rows.col(i).square();
      }
    }
    for (Index k = 0; k <= last; ++k) {
      const double kept = after[k] > kAbsorbed * before[k];
      batch.col(k) = kept * rows.row(k).transpose().matrix() + means[k] * root_;
    }
  }
}

Vector Demeaning::effects(const VectorView& column) const {
  const Vector centred = column - root_.dot(column) / root_.squaredNorm() * root_;
  Vector all = solve(centred.transpose().replicate(4, 1)).row(0);
  const Eigen::ArrayXd weights = (inverse_weights_ > 0).select(inverse_weights_.inverse(), 0);
  for (Index f = 0; f < length(levels_->labels_); ++f) {
    const auto span = Eigen::seq(levels_->starts_[f], levels_->starts_[f + 1] - 1);
    all(span).array() -= (all(span).array() * weights(span)).sum() / weights(span).sum();
  }
  return all;
}

Vector within_shares(const SharedEffects& effects, const MatrixView& values,
                     const Vector& weights) {
  Vector shares(values.cols());
  const auto measure = [&](const Indices& columns, const Vector& root) {
    Matrix own = values(Eigen::placeholders::all, columns);
    for (auto column : own.colwise()) {
      column = (root.array() > 0).select(column.cwiseProduct(root), 0);
      column -= root.dot(column) / std::max(root.squaredNorm(), kExactFit) * root;
      column.stableNormalize();
    }
    const Eigen::ArrayXd whole = own.colwise().squaredNorm();
    Demeaning(effects, root).residualize(own);
    shares(columns) = (whole > 0).select(own.colwise().squaredNorm().transpose().array(), 1);
  };
  Indices complete;
  for (Index j = 0; j < values.cols(); ++j) {
    if (!values.col(j).hasNaN()) {
      complete.push_back(j);
    } else {
      measure({j}, values.col(j).array().isNaN().select(0, weights.cwiseSqrt()));
    }
  }
  measure(complete, weights.cwiseSqrt());
  return shares;
}

}  // namespace singleindex
