#include "singleindex/search/permutation.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <numeric>

#include "singleindex/base/cross.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

constexpr int kMaxSteps = 60;
// In units of chi-squared. The gain that Newton's method still expects is added to the answer.
constexpr double kConverged = 1e-2;

// A vector with each entry replaced by the mean of its bin, and standardised. The bin with the
// largest sum of squares is split again and again, so outliers and tied values get their own.
struct Levels {
  explicit Levels(const Vector& raw) : of_row(raw.size()) {
    struct Bin {
      Index first, end;
      double mean, squares;
    };
    std::vector<std::pair<double, Index>> cells(raw.size());
    for (Index i = 0; i < raw.size(); ++i) cells[i] = {raw[i], i};
    const auto describe = [&](Index first, Index end) {
      Bin bin{first, end, 0, 0};
      for (Index k = first; k < end; ++k) bin.mean += cells[k].first;
      bin.mean /= end - first;
      for (Index k = first; k < end; ++k) bin.squares += square(cells[k].first - bin.mean);
      return bin;
    };
    std::vector<Bin> bins{describe(0, raw.size())};
    const double center = bins[0].mean, rounding = kExactFit * raw.squaredNorm();
    while (length(bins) < tuning::kPermutationLevels) {
      Bin& widest = *std::max_element(bins.begin(), bins.end(), [](const Bin& x, const Bin& y) {
        return x.squares < y.squares;
      });
      if (widest.squares <= rounding) break;
      const Bin whole = widest;
      const Index middle =
          std::partition(cells.begin() + whole.first, cells.begin() + whole.end,
                         [&](const auto& cell) { return cell.first < whole.mean; }) -
          cells.begin();
      widest = describe(whole.first, middle);
      bins.push_back(describe(middle, whole.end));
    }
    std::sort(bins.begin(), bins.end(), [](const Bin& x, const Bin& y) { return x.mean < y.mean; });
    values.resize(length(bins));
    counts.resize(length(bins));
    for (Index k = 0; k < length(bins); ++k) {
      values[k] = bins[k].mean - center;
      counts[k] = bins[k].end - bins[k].first;
      for (Index c = bins[k].first; c < bins[k].end; ++c) of_row[cells[c].second] = k;
    }
    if (size() > 1) values /= std::sqrt(counts.dot(values.cwiseAbs2()) / raw.size());
  }

  Index size() const { return values.size(); }
  double smallest_gap() const {
    return (values.tail(size() - 1) - values.head(size() - 1)).minCoeff();
  }

  Indices of_row;
  Vector values, counts;
};

// The table under exponential tilting: a row at level i draws level j of b with probability
// proportional to count_j exp(t a_i b_j + lambda_j). `point` is (t, lambda_1, ...); lambda_0 = 0.
// `value` is the cumulant generating function less point'(target, counts).
struct Tilted {
  Tilted(const Levels& a, const Levels& b, const Vector& sides, double target, Vector at)
      : point(std::move(at)) {
    Vector shifts = point;
    shifts[0] = 0;
    Eigen::ArrayXXd p = point[0] * sides.lazyProduct(b.values.transpose());
    p.rowwise() += (shifts.array() + (b.counts / b.counts.sum()).array().log()).transpose();
    const Eigen::ArrayXd top = p.rowwise().maxCoeff();
    p.colwise() -= top;
    p = p.exp();
    const Eigen::ArrayXd sums = p.rowwise().sum();
    p.colwise() /= sums;
    value =
        (a.counts.array() * (top + sums.log())).sum() - point[0] * target - shifts.dot(b.counts);

    const Matrix expected = a.counts.asDiagonal() * p.matrix();
    const Vector means = p.matrix() * b.values;
    const Matrix deviations = (-means).replicate(1, b.size()).rowwise() + b.values.transpose();
    const Matrix spread = expected.cwiseProduct(deviations);
    gradient = expected.colwise().sum();
    hessian = -cross(expected, p.matrix());
    hessian.diagonal() += gradient;
    hessian.col(0) = spread.transpose() * sides;
    hessian(0, 0) = sides.cwiseAbs2().dot(spread.cwiseProduct(deviations).rowwise().sum());
    // Keeps the factorisation going where a cell of the table is all but certain.
    hessian.diagonal().array() += kExactFit * a.counts.sum();
    gradient -= b.counts;
    gradient[0] = a.counts.cwiseProduct(sides).dot(means) - target;
  }

  Vector point, gradient;
  Matrix hessian;  // Only its lower triangle is right.
  double value;
};

}  // namespace

double permutation_statistic(const Vector& first, const Vector& second) {
  require(first.size() == second.size(), "the vectors must have the same length");
  const Levels a(first), b(second);
  if (a.size() < 2 || b.size() < 2) return 0;
  const double observed = a.values(a.of_row).dot(b.values(b.of_row));
  const Vector sides = observed < 0 ? Vector(-a.values) : a.values;
  // The continuity correction, for a sum that moves in steps.
  const double span = a.smallest_gap() * b.smallest_gap();
  const double target = std::abs(observed) - span / 2;
  if (target <= 0) return 0;

  // The start is the solution for normal margins, unless no tilt at all is better.
  const double r = std::min(target / first.size(), 0.9), tilt = r / (1 - r * r);
  Vector start = -tilt * r / 2 * (b.values.array().square() - square(b.values[0]));
  start[0] = tilt;
  Tilted saddle(a, b, sides, target, std::move(start));
  if (!(saddle.value < 0)) saddle = Tilted(a, b, sides, target, Vector::Zero(b.size()));
  Eigen::LDLT<Matrix> factor;
  double expected = 0;
  for (int round = 0; round < kMaxSteps; ++round) {
    Vector step = -factor.compute(saddle.hessian).solve(saddle.gradient);
    expected = -step.dot(saddle.gradient);
    if (!(expected > kConverged)) break;
    const double before = saddle.value;
    for (int trial = 0; trial < kMaxSteps && saddle.value == before; ++trial, step /= 2) {
      Tilted next(a, b, sides, target, saddle.point + step);
      if (next.value < before) saddle = std::move(next);
    }
    if (saddle.value == before) break;
  }

  const double w = std::sqrt(std::max(std::min(expected, kConverged) - 2 * saddle.value, 0.0));
  if (w < 1) return w * w;
  const double untilted = b.counts.array().log().sum() - std::log(first.size());
  const double tilted = factor.vectorD().array().max(kExactFit).log().sum();
  const double u =
      2 * std::sinh(saddle.point[0] * span / 2) / span * std::exp((tilted - untilted) / 2);
  // Barndorff-Nielsen's r*. Near the largest possible sum u fails; there the limits on it stand for
  // the Chernoff bound, and for no correction at all.
  const double limited = u > 1 / std::sqrt(2 * kPi) ? std::min(u, w * w) : 1 / std::sqrt(2 * kPi);
  return square(w + std::log(limited / w) / w);
}

}  // namespace singleindex
