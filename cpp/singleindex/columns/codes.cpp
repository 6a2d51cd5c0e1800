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
bool may_hold_code(const VectorView& values) {
  const Interval all = range_inside(values, {});
  const double low = all.lower, high = all.upper;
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

// A code is an extreme value, isolated from the rest of its column, whose rows have ordinary
// responses. That also describes a rare allele's dosage. So one that repeats must be customary, or
// hide a slope that the other rows show. Zero is taken at its word, as in an interaction.
std::vector<double> find_codes(const VectorView& values, const Vector& response) {
  Interval range = range_inside(values, {});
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

}  // namespace

bool is_customary_code(double value) {
  const double size = std::abs(value);
  if (size < 7) return value == -1;
  // Every code is within rounding of whole hundredths.
  if (std::abs(100 * size - std::nearbyint(100 * size)) > 2e-5 * size) return false;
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

CodedColumns::CodedColumns(SharedColumns values, CodeRules rules)
    : Columns(values->rows(), values->cols()),
      values_(std::move(values)),
      rules_(std::move(rules)),
      searches_(rules_.response.size() > 0 ? cols() : 0, Search::kPending),
      found_(searches_.size()) {
  require(searches_.empty() || rules_.response.size() == rows(),
          "there must be one response for each row");
  std::sort(rules_.by_column.begin(), rules_.by_column.end());
  const auto is_call = [](double code) { return code == 0 || code == 1 || code == 2; };
  keeps_calls_ = std::none_of(rules_.everywhere.begin(), rules_.everywhere.end(), is_call);
  for (const auto& [column, code] : rules_.by_column) keeps_calls_ &= !is_call(code);
}

bool CodedColumns::is_exempt(Index column) const {
  return std::binary_search(rules_.exempt.begin(), rules_.exempt.end(), column);
}

template <class Use>
void CodedColumns::each_code(Index column, Use use) const {
  if (is_exempt(column)) return;
  std::for_each(rules_.everywhere.begin(), rules_.everywhere.end(), use);
  if (!found_.empty()) {
    std::for_each(found_[column].begin(), found_[column].end(), use);
    return;
  }
  const CodesByColumn& given = rules_.by_column;
  auto at = std::lower_bound(given.begin(), given.end(), std::pair(column, -kInfinity));
  for (; at != given.end() && at->first == column; ++at) use(at->second);
}

void CodedColumns::blank(Index column, Eigen::Ref<Vector> values) const {
  each_code(column, [cells = values.data(), end = values.size()](double code) {
    for (Index i = 0; i < end; ++i) cells[i] = cells[i] == code ? kGap : cells[i];
  });
}

void CodedColumns::read(const Indices& columns, Eigen::Ref<Matrix> out) const {
  values_->read(columns, out);
  for (Index j = 0; j < length(columns); ++j) {
    const Index column = columns[j];
    blank(column, out.col(j));
    if (!is_pending(column) || is_exempt(column)) continue;
    searches_[column] = may_hold_code(out.col(j)) ? Search::kSuspect : Search::kClear;
    if (searches_[column] == Search::kClear) continue;
    found_[column] = find_codes(out.col(j), rules_.response);
    blank(column, out.col(j));
  }
}

std::optional<Calls> CodedColumns::calls(Index first, Index count, Bytes& buffer) const {
  std::optional<Calls> found = keeps_calls_ ? values_->calls(first, count, buffer) : std::nullopt;
  if (!found || std::isnan(found->gap)) return found;
  const double gap = found->gap;
  // Among counts of 0, 1 and 2, a value such as -127 can be nothing else.
  const bool evident = gap <= -7 && is_customary_code(gap);
  for (Index column = first; column < first + count; ++column) {
    bool known = false;
    each_code(column, [&](double code) { known |= code == gap; });
    if (known || placement().count(found->column(column - first))[1] == 0) continue;
    if (!evident || !is_pending(column) || is_exempt(column)) return {};
    searches_[column] = Search::kClear;
    found_[column] = {gap};
  }
  found->gap = kGap;
  return found;
}

bool CodedColumns::append_nonzeros(Index column, std::vector<Entry>& out) const {
  const Index first = length(out);
  if (!values_->append_nonzeros(column, out)) return false;
  if (is_pending(column)) {
    Vector values = Vector::Zero(std::min(length(out) - first + 1, rows()));
    for (Index k = first; k < length(out); ++k) values[k - first] = out[k].value;
    blank(column, values);
    if (may_hold_code(values)) {
      values.resize(rows());
      read({column}, values);
    }
  }
  bool blanks_zeros = false;
  each_code(column, [&](double code) {
    blanks_zeros |= code == 0;
    for (Index k = first; k < length(out); ++k)
      out[k].value = out[k].value == code ? kGap : out[k].value;
  });
  return !blanks_zeros;
}

CodesByColumn CodedColumns::codes() const {
  CodesByColumn all = found_.empty() ? rules_.by_column : CodesByColumn();
  for (Index column = 0; column < length(found_); ++column) {
    for (const double code : found_[column]) all.emplace_back(column, code);
  }
  return all;
}

Indices CodedColumns::suspects() const {
  Indices all;
  for (Index column = 0; column < length(searches_); ++column) {
    if (searches_[column] == Search::kSuspect) all.push_back(column);
  }
  return all;
}

}  // namespace singleindex
