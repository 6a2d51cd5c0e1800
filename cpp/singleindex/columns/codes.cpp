#include "singleindex/columns/codes.hpp"

#include <array>
#include <cmath>
#include <functional>
#include <utility>

#include "singleindex/base/quantile.hpp"

namespace singleindex {
namespace {

// An isolated value lies beyond the others by this many times their range.
constexpr double kFar = 2;
// A lone value that is not customary must be less likely than this under the column's own tail,
// which is estimated from so many values. A slope must be as unlikely under independence.
constexpr double kChance = 1e-3, kSlopeCritical = 10.83;
constexpr Index kTailValues = 20;
// Surveys use a few at one end, such as 997, 998 and 999.
constexpr Index kMostAtOneEnd = 4;

using Lanes = Eigen::Array<double, 8, 1>;

// The least and the greatest value strictly inside these bounds. Gaps are passed over.
Interval range_inside(const VectorView& values, Interval bounds) {
  Lanes lows = Lanes::Constant(kInfinity), highs = -lows;
  const auto add = [&](const Lanes& x) {
    if (bounds.lower == -kInfinity && bounds.upper == kInfinity) {
      // A comparison with NaN keeps the first operand.
      lows = lows.min(x);
      highs = highs.max(x);
      return;
    }
    lows = lows.min(
        Lanes::Constant(bounds.lower).cwiseTypedLess(x).select(x, Lanes::Constant(kInfinity)));
    highs = highs.max(
        x.cwiseTypedLess(Lanes::Constant(bounds.upper)).select(x, Lanes::Constant(-kInfinity)));
  };
  Index i = 0;
  for (; i + 8 <= values.size(); i += 8) add(Lanes::Map(values.data() + i));
  for (; i < values.size(); ++i) add(Lanes::Constant(values[i]));
  return {lows.minCoeff(), highs.maxCoeff()};
}

// Most columns are cleared by their first few values: no end is isolated if something lies near it.
bool may_hold_code(const VectorView& values, Interval all) {
  const auto [low, high] = all;
  if (!(low < high) || !std::isfinite(high - low)) return false;
  if ((low < -1 && is_customary_code(low)) || is_customary_code(high)) return true;
  const double reach = (high - low) * kFar / (kFar + 1);
  const auto near_both = [&](Interval inner) {
    return inner.lower < low + reach && inner.upper > high - reach;
  };
  if (near_both(range_inside(values.head(std::min<Index>(values.size(), 16)), all))) return false;
  const Interval inner = range_inside(values, all);
  return inner.width() >= 0 && !near_both(inner);
}

// Under a Pareto tail of any weight, the log of the ratio of the largest value to the next is
// exponential, with a mean that Hill's estimator gives.
bool is_beyond_tail(const VectorView& values, double value, double sign) {
  std::vector<double> sizes;
  for (const double x : values) {
    if (sign * x < sign * value) sizes.push_back(sign * x);
  }
  std::sort(sizes.begin(), sizes.end(), std::greater<>());
  const double median = sizes[sizes.size() / 2];
  Index count = 0;
  while (count < std::min(kTailValues + 1, length(sizes)) && sizes[count] > median) ++count;
  if (count < 2) return true;
  double spacings = 0;
  for (Index k = 0; k < count; ++k) {
    spacings += std::log((sizes[k] - median) / (sizes[count - 1] - median));
  }
  const double gap = std::log((sign * value - median) / (sizes[0] - median));
  return gap > spacings * (std::pow(kChance, -1.0 / (count - 1)) - 1);
}

// The rows that hold a suspect value, beside those whose values lie in the inner range.
struct Comparison {
  Comparison(const VectorView& values, const Vector& y, double suspect, double low, double high) {
    // A few rows tell whether their responses are ordinary.
    double far = 0;
    for (Index i = 0; i < y.size() && count < kTailValues; ++i) {
      if (values[i] == suspect) far += y[i], ++count;
    }
    far /= count;
    const auto is_inner = [&](Index i) { return low <= values[i] && values[i] <= high; };
    double least = kInfinity, most = -kInfinity;
    for (Index i = 0; i < y.size() && !ordinary; ++i) {
      if (!is_inner(i)) continue;
      least = std::min(least, y[i]);
      most = std::max(most, y[i]);
      ordinary = std::abs(far - (least + most) / 2) <= most - least;
    }
    if (count == 1 || suspect == 0 || is_customary_code(suspect)) return;
    const Eigen::ArrayXd inner = (low <= values.array() && values.array() <= high).cast<double>();
    Eigen::ArrayXd x = (inner > 0).select(values, 0);
    const double mean_x = x.sum() / inner.sum(), mean_y = (inner * y.array()).sum() / inner.sum();
    x -= inner * mean_x;
    const Eigen::ArrayXd products = x * (y.array() - mean_y);
    const double xx = x.square().sum(), xy = products.sum(), spread = products.square().sum();
    const double followed = (far - mean_y) / (xy / xx * (suspect - mean_x));
    hides_slope = square(xy) > kSlopeCritical * spread && followed < 1 / (kFar + 1);
  }

  Index count = 0;  // Up to kTailValues.
  bool ordinary = false, hides_slope = false;
};

}  // namespace

bool is_customary_code(double value) {
  const double size = std::abs(value);
  if (size < 7) return value == -1;
  // Single precision rounds a long run of nines, and 999.9 is one too.
  const double power = std::pow(10, std::round(std::log10(size)));
  for (const double fill : {power, 9.969209968386869e36, 3.4028234663852886e38}) {
    if (size > 1e19 && std::abs(size - fill) <= 1e-7 * size) return true;
  }
  for (const double short_by : {1.0, 0.1, 0.01, 2.0, 3.0}) {
    if (std::abs(size - (power - short_by)) <= 1e-7 * size)
      return power > 10 || value < 0 || size == 9;
  }
  for (const double limit : {127.0, 255.0, 32767.0, 65535.0, 2147483647.0, 4294967295.0}) {
    if (size == limit || value == -limit - 1) return true;
  }
  return value == -0x1p63;
}

std::vector<double> find_codes(const VectorView& values, const Vector& response) {
  Interval range = range_inside(values, {});
  if (!may_hold_code(values, range)) return {};
  // The outermost distinct values. A run of customary ones could come off each end, or the first.
  std::array<std::vector<double>, 2> ends{{{range.lower}, {range.upper}}};
  std::array<Index, 2> most{1, 1};
  for (Index depth = 1; depth <= std::max(most[0], most[1]); ++depth) {
    range = range_inside(values, range);
    for (const int end : {0, 1}) {
      std::vector<double>& own = ends[end];
      own.push_back(end == 0 ? range.lower : range.upper);
      most[end] += most[end] == depth && depth < kMostAtOneEnd && is_customary_code(own[0]) &&
                   std::isfinite(own[depth]) && is_customary_code(own[depth]);
    }
  }
  // The innermost split first, so that -9 comes off with -999.
  for (Index total = most[0] + most[1]; total > 0; --total) {
    for (Index below = std::min(total, most[0]); below >= 0 && total - below <= most[1]; --below) {
      const std::array taken{below, total - below};
      const double low = ends[0][taken[0]], high = ends[1][taken[1]];
      if (!(low < high)) continue;
      std::vector<double> codes;
      for (const int end : {0, 1}) {
        for (Index k = 0; k < taken[end]; ++k) {
          const double value = ends[end][k];
          const bool customary = is_customary_code(value);
          // The only negative values of an amount or a count need not be far.
          const bool impossible = customary && low >= 0 && value <= -7 && high > 1;
          const bool far = std::max(low - value, value - high) > kFar * (high - low);
          if (!impossible && !far) break;
          const Comparison rows(values, response, value, low, high);
          const bool telling = customary && (rows.count > 1 || std::abs(value) > 9);
          const bool lone = !telling && rows.count == 1;
          if (rows.ordinary && (telling || rows.hides_slope ||
                                (lone && is_beyond_tail(values, value, 2 * end - 1)))) {
            codes.push_back(value);
          }
        }
      }
      if (length(codes) == total) return codes;
    }
  }
  return {};
}

CodedColumns::CodedColumns(SharedColumns values, CodeRules rules)
    : Columns(values->rows(), values->cols()),
      values_(std::move(values)),
      rules_(std::move(rules)),
      searched_(rules_.response.size() > 0 ? cols() : 0) {
  require(searched_.empty() || rules_.response.size() == rows(),
          "there must be one response for each row");
}

void CodedColumns::read(const Indices& columns, Eigen::Ref<Matrix> out) const {
  values_->read(columns, out);
  for (Index j = 0; j < length(columns); ++j) {
    const Index column = columns[j];
    if (std::binary_search(rules_.exempt.begin(), rules_.exempt.end(), column)) continue;
    const auto blank = [&](const std::vector<double>& codes) {
      double* cells = &out(0, j);
      for (const double code : codes) {
        for (Index i = 0, end = rows(); i < end; ++i) cells[i] = cells[i] == code ? kGap : cells[i];
      }
    };
    blank(rules_.everywhere);
    std::unique_lock<std::mutex> lock(mutex_);
    std::vector<double> codes;
    if (!searched_.empty() && !searched_[column]) {
      lock.unlock();
      codes = find_codes(out.col(j), rules_.response);
      lock.lock();
      searched_[column] = true;
      if (!codes.empty()) rules_.by_column[column] = codes;
    } else if (const auto known = rules_.by_column.find(column); known != rules_.by_column.end()) {
      codes = known->second;
    }
    lock.unlock();
    blank(codes);
  }
}

CodesByColumn CodedColumns::codes() const {
  const std::lock_guard<std::mutex> lock(mutex_);
  return rules_.by_column;
}

}  // namespace singleindex
