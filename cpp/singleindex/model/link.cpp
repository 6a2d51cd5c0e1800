#include "singleindex/model/link.hpp"

#include <algorithm>
#include <cmath>

#include "singleindex/basis/hermite.hpp"

namespace singleindex {
namespace {

constexpr double kQuickJoin = 2.2;
constexpr double kTailShare = 0.025;
constexpr double kSteepestEnd = 3;
// Rounding must not put the outermost row beyond the hold, where its slope would count as zero.
constexpr double kEdgeMargin = 1e-7;

auto limit(const VectorView& z, const Interval& to) {
  return z.array().max(to.lower).min(to.upper);
}

}  // namespace

void Link::basis(const VectorView& z, int derivative, Eigen::Ref<Matrix> out) const {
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
  // By Clenshaw's recurrence, on the series or on one that is differentiated term by term.
  Vector series = coefs;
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
          coefs};
}

Link place_link(const Vector& z, Index degree, Tails tails) {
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

Link with_safe_ends(Link link, const Vector& z) {
  const Interval seen{z.minCoeff(), z.maxCoeff()};
  const Interval inner = central_range(z, 0.1);
  const auto end = [&](double edge, double inside, double outward) {
    if (link.degree() <= 1) return edge + outward;
    const Vector values = link.evaluate(Eigen::Vector2d(edge, inside));
    const double tangent = link.evaluate(Vector::Constant(1, edge), 1)[0] * (edge - inside);
    const double ratio = tangent / (values[0] - values[1]);
    return ratio > 0 && ratio < kSteepestEnd ? edge + outward : edge + kEdgeMargin * outward;
  };
  // A slope that was fitted as a line can be trusted further than a polynomial's last tangent.
  const bool fitted_line = link.degree() <= 1 || std::isfinite(link.joins.width());
  const double reach = seen.width() * (fitted_line ? 3 : 1);
  const Interval held{end(seen.lower, inner.lower, -reach), end(seen.upper, inner.upper, reach)};
  link.held = {std::max(held.lower, link.held.lower), std::min(held.upper, link.held.upper)};
  link.joins = {std::max(seen.lower, link.joins.lower), std::min(seen.upper, link.joins.upper)};
  return link;
}

}  // namespace singleindex
