#include "singleindex/model/link.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "singleindex/basis/hermite.hpp"
#include "singleindex/basis/spline.hpp"

namespace singleindex {
namespace {

constexpr double kQuickJoin = 2.2;
constexpr double kTailShare = 0.025;
// A spline's tails are lines through at least so many rows, and this share of them.
constexpr double kTailRows = 5, kSplineTailShare = 0.005;

auto limit(const VectorView& z, const Interval& to) {
  return z.array().max(to.lower).min(to.upper);
}

// Calls use(row, first, terms) with the four B-splines that are not zero at each row.
template <class Use>
void visit_splines(const Link& link, const VectorView& z, int derivative, Use use) {
  const CubicSplines splines(link.knots);
  const Interval& moving = derivative == 1 ? link.held : link.joins;
  const double per_scale = 1 / link.scale, factor = std::pow(per_scale, derivative);
  for (Index i = 0; i < z.size(); ++i) {
    if (derivative > 0 && (z[i] < moving.lower || z[i] > moving.upper)) continue;
    const double inside = std::clamp(z[i], link.joins.lower, link.joins.upper);
    const double u = (inside - link.center) * per_scale;
    auto [first, terms] = splines.at(u, derivative);
    if (derivative == 0 && inside != z[i]) {
      const double beyond = std::clamp(z[i], link.held.lower, link.held.upper) - inside;
      terms += beyond * per_scale * splines.at(u, 1).second;
    }
    use(i, first, factor * terms);
  }
}

}  // namespace

void Link::basis(const VectorView& z, int derivative, Eigen::Ref<Matrix> out) const {
  if (knots.size() > 0) {
    out.setZero();
    visit_splines(*this, z, derivative, [&](Index i, Index first, const Eigen::Vector4d& terms) {
      out.row(i).segment<4>(first) = terms;
    });
    out.col(0).setConstant(derivative == 0);
    return;
  }
  hermite(((limit(z, joins) - center) * (1 / scale)).matrix(), out);
  // h_k' = sqrt(k) h_{k-1}. Going down in k lets each column be overwritten in place.
  if (derivative == 0) {
    const Vector beyond = (limit(z, held) - limit(z, joins)) * (1 / scale);
    for (Index k = out.cols() - 1; k > 0; --k) {
      out.col(k) += std::sqrt(k) * out.col(k - 1).cwiseProduct(beyond);
    }
    return;
  }
  for (int order = 1; order <= derivative; ++order) {
    for (Index k = out.cols() - 1; k > 0; --k) out.col(k) = (std::sqrt(k) / scale) * out.col(k - 1);
    out.col(0).setZero();
  }
  const Interval& moving = derivative == 1 ? held : joins;
  for (Index i = 0; i < z.size(); ++i) {
    if (z[i] < moving.lower || z[i] > moving.upper) out.row(i).setZero();
  }
}

Vector Link::evaluate(const VectorView& z, int derivative) const {
  Vector series = coefs;
  if (knots.size() > 0) {
    Vector values = Vector::Constant(z.size(), derivative == 0 ? coefs[0] : 0);
    series[0] = 0;
    visit_splines(*this, z, derivative, [&](Index i, Index first, const Eigen::Vector4d& terms) {
      values[i] += terms.dot(series.segment<4>(first));
    });
    return values;
  }
  // By Clenshaw's recurrence, on the series or on one that is differentiated term by term.
  const auto differentiate = [&] {
    for (Index k = 1; k < series.size(); ++k) series[k - 1] = std::sqrt(k) / scale * series[k];
    series[series.size() - 1] = 0;
  };
  const auto sum_at = [&](const Eigen::ArrayXd& at, Index terms) {
    Eigen::ArrayXd next = Eigen::ArrayXd::Zero(at.size()), after = next;
    for (Index k = terms - 1; k >= 0; --k) {
      after =
          series[k] + (1 / std::sqrt(k + 1)) * at * next - std::sqrt((k + 1.0) / (k + 2)) * after;
      next.swap(after);
    }
    return next;
  };
  for (int order = 0; order < derivative; ++order) differentiate();
  const Eigen::ArrayXd u = (limit(z, joins) - center) * (1 / scale);
  Eigen::ArrayXd values = sum_at(u, coefs.size() - derivative);
  if (derivative > 0) {
    const Interval& moving = derivative == 1 ? held : joins;
    return (limit(z, moving) == z.array()).select(values, 0);
  }
  differentiate();
  return values + sum_at(u, degree()) * (limit(z, held) - limit(z, joins));
}

Link Link::of_multiple(double factor) const {
  return {factor * center,
          factor * scale,
          {factor * joins.lower, factor * joins.upper},
          {factor * held.lower, factor * held.upper},
          coefs,
          knots};
}

Link place_polynomial(const Vector& z, Index degree, Tails tails) {
  Link link;
  link.coefs.setZero(degree + 1);
  Interval span;
  if (tails == Tails::kQuick) {
    const double mean = z.mean();
    const double reach = kQuickJoin * std::sqrt((z.array() - mean).square().mean());
    link.joins = span = {mean - reach, mean + reach};
  } else {
    span = {z.minCoeff(), z.maxCoeff()};
    const Interval central = tails == Tails::kPolynomial ? span : central_range(z, kTailShare);
    if (tails != Tails::kPolynomial && central.width() > 1e-9 * span.width()) {
      link.joins = span = central;
      if (tails == Tails::kFenced) link.held = fences(z);
    }
  }
  link.center = (span.lower + span.upper) / 2;
  // h_k oscillates within about 2 sqrt(k). Spreading the data over most of that range keeps the
  // terms far from collinear; the span of the basis does not depend on it.
  if (span.width() > 0) link.scale = span.width() / 2 / std::max(2.0, 1.6 * std::sqrt(degree));
  return link;
}

Link place_spline(const Vector& z, Index freedom, Tails tails) {
  const double n = z.size();
  const double reach = normal_quantile_above(std::clamp(kTailRows / n, kSplineTailShare, 0.25));
  Vector values = z;
  std::vector<double> knots;
  Index placed = 0;
  for (const double score : Vector(Vector::LinSpaced(freedom - 1, -reach, reach))) {
    // Counted from the nearer end, so that the knots do not depend on the sign of z.
    const auto rank = static_cast<Index>(n * std::erfc(std::abs(score) / std::sqrt(2.0)) / 2);
    const Index at = std::max(score < 0 ? rank : z.size() - 1 - rank, placed);
    std::nth_element(values.begin() + std::exchange(placed, at), values.begin() + at, values.end());
    if (knots.empty() || values[at] - knots.back() > 1e-9) knots.push_back(values[at]);
  }
  if (length(knots) < 2) return place_polynomial(z, 1, tails);
  Link link;
  link.joins = {knots.front(), knots.back()};
  if (tails == Tails::kFenced) {
    const Interval tame = fences(z);
    link.held = {std::min(tame.lower, knots.front()), std::max(tame.upper, knots.back())};
  }
  link.knots = Vector::Map(knots.data(), length(knots));
  link.coefs.setZero(length(knots) + 2);
  return link;
}

}  // namespace singleindex
