#pragma once

#include <algorithm>
#include <cmath>

#include "singleindex/base/types.hpp"

namespace singleindex {

// The penalty on one coefficient b: ridge * b² / 2, plus a part whose derivative in |b| is `level`
// up to `flat` and falls linearly to zero at `end`. The lasso is flat for ever, MCP not at all.
struct Penalty {
  double level = 0;
  double flat = kInfinity;
  double end = kInfinity;
  double ridge = 0;

  double bend() const { return std::isfinite(end) && end > flat ? level / (end - flat) : 0; }

  double value(double b) const {
    const double size = std::min(std::abs(b), end);
    return level * size - bend() * square(std::max(size - flat, 0.0)) / 2 + ridge * b * b / 2;
  }

  // For b other than zero.
  double derivative(double b) const {
    const double falling = std::max(std::min(std::abs(b), end) - flat, 0.0);
    return std::copysign(level - bend() * falling, b) + ridge * b;
  }

  double concavity(double b) const { return flat < std::abs(b) && std::abs(b) < end ? bend() : 0; }

  // The distance from minus the loss's derivative, `score`, to the subdifferential at b.
  double violation(double b, double score) const {
    return b == 0 ? std::max(std::abs(score) - level, 0.0) : std::abs(score - derivative(b));
  }

  // argmin of curvature * b² / 2 - score * b + value(b).
  double prox(double score, double curvature) const {
    const double size = std::abs(score), total = curvature + ridge;
    double b = std::max(size - level, 0.0) / total;
    if (total <= bend()) {
      // Concave between the knots: the minimum lies on one side or the other.
      const auto objective = [&](double at) {
        return (curvature * at / 2 - size) * at + value(at);
      };
      const double near = std::min(b, flat), far = std::max(size / total, end);
      b = objective(far) < objective(near) ? far : near;
    } else if (b > flat) {
      b = size >= total * end ? size / total : (size - level - bend() * flat) / (total - bend());
    }
    return b == 0 ? 0 : std::copysign(b, score);
  }
};

struct PenaltyFamily {
  enum class Kind { kLasso, kScad, kMcp };

  Kind kind = Kind::kScad;
  double concavity = 3.7;
  double l1_ratio = 1;
  Vector factors;           // One for each column, or empty for all ones.
  bool standardize = true;  // Whether the penalty acts on standardised coefficients.

  // The penalty at level `alpha` on the standardised coefficient of a column with this scale.
  Penalty at(double alpha, Index column, double scale) const {
    const double strength = alpha * (factors.size() > 0 ? factors[column] : 1);
    const double unit = standardize ? 1 : 1 / scale;
    const double lambda = strength * l1_ratio;
    Penalty penalty{lambda * unit, kInfinity, kInfinity, strength * (1 - l1_ratio) * unit * unit};
    if (kind != Kind::kLasso) {
      penalty.flat = kind == Kind::kScad ? lambda / unit : 0;
      penalty.end = concavity * lambda / unit;
    }
    return penalty;
  }
};

}  // namespace singleindex
