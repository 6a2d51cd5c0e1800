#include "singleindex/family/risk_sets.hpp"

#include <cmath>
#include <numeric>
#include <utility>

namespace singleindex {

RiskSets::RiskSets(const Vector& times, const Vector& events, Vector weights, const Vector& strata)
    : order_(times.size()), weights_(std::move(weights)) {
  require(events.size() == times.size() && weights_.size() == times.size() && times.allFinite(),
          "each row needs a finite time, an event and a weight");
  require(strata.size() == 0 || strata.size() == times.size(), "each row needs a stratum");
  const auto place = [&](Index i) {
    return std::pair(strata.size() > 0 ? strata[i] : 0, times[i]);
  };
  std::iota(order_.begin(), order_.end(), 0);
  std::stable_sort(order_.begin(), order_.end(), [&](Index a, Index b) {
    return std::pair(place(a), events[a] == 0) < std::pair(place(b), events[b] == 0);
  });
  event_weights_.resize((events.array() != 0).count());
  for (Index first = 0, seen = 0; first < times.size(); first = groups_.back().end) {
    const auto own = place(order_[first]);
    const bool opens = first == 0 || place(order_[first - 1]).first != own.first;
    Group group{first, first, first, seen, own.second, opens};
    double total = 0;
    for (; group.end < times.size() && place(order_[group.end]) == own; ++group.end) {
      if (events[order_[group.end]] == 0) continue;
      ++group.censored;
      total += weights_[order_[group.end]];
    }
    for (Index l = 0; l < group.events(); ++l) event_weights_[seen++] = total / group.events();
    groups_.push_back(group);
  }
}

Vector RiskSets::over_risk_sets(const VectorView& values) const {
  Vector sums(event_weights_.size());
  double later = 0;
  for (auto group = groups_.rbegin(); group != groups_.rend(); ++group) {
    double tied = 0;
    for (Index k = group->censored; k < group->end; ++k) later += values[order_[k]];
    for (Index k = group->first; k < group->censored; ++k) tied += values[order_[k]];
    const Index count = group->events();
    for (Index l = 0; l < count; ++l) {
      sums[group->first_event + l] = later + (l == 0 ? tied : tied * (count - l) / count);
    }
    later = group->opens ? 0 : later + tied;
  }
  return sums;
}

Vector RiskSets::accumulate(const Sums& at, const VectorView& values) const {
  const Eigen::ArrayXd steps = values.array() * event_weights_.array() / at.totals.array();
  Vector sums(length(order_));
  double earlier = 0;
  for (const Group& group : groups_) {
    if (group.opens) earlier = 0;
    double own = earlier;
    const Index count = group.events();
    for (Index l = 0; l < count; ++l) {
      const double step = steps[group.first_event + l];
      own += l == 0 ? step : step * (count - l) / count;
      earlier += step;
    }
    for (Index k = group.first; k < group.end; ++k)
      sums[order_[k]] = k < group.censored ? own : earlier;
  }
  return sums;
}

RiskSets::Sums RiskSets::sums(const Vector& eta) const {
  require(eta.size() == length(order_), "there must be one predictor for each row");
  Sums at;
  at.shift = eta.size() > 0 ? eta.maxCoeff() : 0;
  at.risks = (eta.array() - at.shift).max(-300.0).exp();
  at.totals = over_risk_sets(at.risks.cwiseProduct(weights_));
  at.cumulative = accumulate(at, Vector::Ones(at.totals.size()));
  return at;
}

Vector RiskSets::deviance(const Vector& eta) const {
  const double shift = eta.maxCoeff();
  const Eigen::ArrayXd logs = (eta.array() - shift).max(-300.0);
  const Eigen::ArrayXd totals =
      over_risk_sets(logs.exp().matrix().cwiseProduct(weights_)).array().log();
  Vector deviances = Vector::Zero(eta.size());
  for (const Group& group : groups_) {
    if (group.events() == 0) continue;
    const double mean = totals.segment(group.first_event, group.events()).mean();
    for (Index k = group.first; k < group.censored; ++k) {
      deviances[order_[k]] = 2 * (mean - (eta[order_[k]] - shift));
    }
  }
  return deviances;
}

Matrix RiskSets::means(const Sums& at, const MatrixView& columns) const {
  const Vector sizes = at.risks.cwiseProduct(weights_);
  Matrix all(at.totals.size(), columns.cols());
  for (Index j = 0; j < columns.cols(); ++j) {
    all.col(j) = over_risk_sets(sizes.cwiseProduct(columns.col(j))).cwiseQuotient(at.totals);
  }
  return all;
}

Matrix RiskSets::score_residuals(const Sums& at, const MatrixView& columns) const {
  const Matrix centers = means(at, columns);
  Matrix residuals(columns.rows(), columns.cols());
  for (Index j = 0; j < columns.cols(); ++j) {
    const auto x = columns.col(j);
    residuals.col(j) =
        at.risks.cwiseProduct(accumulate(at, centers.col(j)) - x.cwiseProduct(at.cumulative));
    for (const Group& group : groups_) {
      if (group.events() == 0) continue;
      const double center = centers.col(j).segment(group.first_event, group.events()).mean();
      for (Index k = group.first; k < group.censored; ++k)
        residuals(order_[k], j) += x[order_[k]] - center;
    }
  }
  return residuals;
}

std::pair<Vector, Vector> RiskSets::baseline(const Vector& eta) const {
  const Sums at = sums(eta);
  const Vector steps = std::exp(-at.shift) * event_weights_.cwiseQuotient(at.totals);
  std::vector<double> times, hazards;
  double total = 0;
  for (const Group& group : groups_) {
    if (group.events() == 0) continue;
    times.push_back(group.time);
    hazards.push_back(total += steps.segment(group.first_event, group.events()).sum());
  }
  return {Vector::Map(times.data(), length(times)), Vector::Map(hazards.data(), length(hazards))};
}

double RiskSets::concordance(const Vector& eta) const {
  require(eta.size() == length(order_) && !eta.hasNaN(),
          "there must be one predictor for each row");
  Vector values = eta;
  std::sort(values.begin(), values.end());
  // A Fenwick tree of the weight of the rows that last longer, by the rank of their predictor.
  std::vector<double> tree(eta.size() + 1);
  const auto rank = [&](Index k) -> Index {
    return std::lower_bound(values.begin(), values.end(), eta[order_[k]]) - values.begin();
  };
  const auto below = [&](Index end) {
    double sum = 0;
    for (; end > 0; end -= end & -end) sum += tree[end];
    return sum;
  };
  const auto insert = [&](Index first, Index end) {
    for (Index k = first; k < end; ++k) {
      for (Index at = rank(k) + 1; at < length(tree); at += at & -at)
        tree[at] += weights_[order_[k]];
    }
  };
  double agreeing = 0, pairs = 0;
  for (auto group = groups_.rbegin(); group != groups_.rend(); ++group) {
    insert(group->censored, group->end);
    for (Index k = group->first; k < group->censored; ++k) {
      const Index own = rank(k);
      agreeing += weights_[order_[k]] * (below(own) + below(own + 1)) / 2;
      pairs += weights_[order_[k]] * below(eta.size());
    }
    insert(group->first, group->censored);
  }
  return pairs > 0 ? agreeing / pairs : kGap;
}

}  // namespace singleindex
