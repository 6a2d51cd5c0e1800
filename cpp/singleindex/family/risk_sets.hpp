#pragma once

#include "singleindex/base/types.hpp"

namespace singleindex {

// Right-censored times in order, with Efron's treatment of events that tie.
class RiskSets {
 public:
  // `events` holds 0 and 1. With `strata`, a row is compared only with those of its own stratum;
  // the baseline and the concordance are not for that case.
  RiskSets(const Vector& times, const Vector& events, Vector weights, const Vector& strata = {});

  // The sums that Cox's likelihood needs at one predictor. Of d tied events, the l-th faces a risk
  // set from which a share l / d of each has gone.
  struct Sums {
    Vector risks;       // exp(eta), up to a factor.
    Vector totals;      // Of the risk set, for each event in order.
    Vector cumulative;  // Each row's cumulative hazard, at a risk of 1.
    double shift;       // The log of that factor.
  };
  Sums sums(const Vector& eta) const;

  // Minus twice each row's term of the log partial likelihood.
  Vector deviance(const Vector& eta) const;

  // Each event's mean of the columns over its risk set.
  Matrix means(const Sums& at, const MatrixView& columns) const;
  // The weight of each event in those sums.
  const Vector& event_weights() const { return event_weights_; }

  // Each row's part in the score of the columns (Lin and Wei), before its weight.
  Matrix score_residuals(const Sums& at, const MatrixView& columns) const;

  // The distinct times of events, and the cumulative hazard there at eta = 0.
  std::pair<Vector, Vector> baseline(const Vector& eta) const;

  // Harrell's: of the pairs whose order is known, the weighted share in which the earlier event has
  // the higher predictor. Ties in the predictor count half. NaN if there is no such pair.
  double concordance(const Vector& eta) const;

 private:
  // The rows that end at one time, by position in the order: events from `first`, then the
  // censored.
  struct Group {
    Index first, censored, end;
    Index first_event;  // Among all events.
    double time;
    bool opens;  // Whether it is the first of its stratum.

    Index events() const { return censored - first; }
  };

  // Each row's sum, over the events that it was at risk for, of values * event weight / total.
  Vector accumulate(const Sums& at, const VectorView& values) const;
  // Each event's sum of these values over its risk set.
  Vector over_risk_sets(const VectorView& values) const;

  Indices order_;
  std::vector<Group> groups_;
  Vector weights_, event_weights_;
};

}  // namespace singleindex
