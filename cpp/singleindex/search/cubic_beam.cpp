#include "singleindex/search/cubic_beam.hpp"

#include <Eigen/Cholesky>
#include <cmath>
#include <numeric>
#include <set>
#include <utility>

#include "singleindex/columns/coarse.hpp"
#include "singleindex/search/tuning.hpp"

namespace singleindex {
namespace {

using Floats = Eigen::ArrayXf;
using Lanes = Eigen::Array<float, 8, 1>;

// The link is linear beyond so many deviations.
constexpr float kJoin = 2.2F;
// A term of the link counts for what it gains beyond this (AIC).
constexpr float kTermPenalty = 2;
// So many sets share one matrix product.
constexpr Index kGroup = 8;
const float kRoot2 = std::sqrt(2.0F), kRoot3 = std::sqrt(3.0F), kRoot6 = kRoot2 * kRoot3;

// The first three Hermite polynomials, continued along their tangents.
template <class Values>
struct Terms {
  explicit Terms(const Values& z) : inside(z.max(-kJoin).min(kJoin)), first(z) {
    const Values beyond = z - inside, squares = inside.square();
    second = (squares - 1 + 2 * inside * beyond) * (1 / kRoot2);
    third = ((squares - 3) * inside + 3 * (squares - 1) * beyond) * (1 / kRoot6);
  }
  Values curve(const Eigen::Vector4f& c) const {
    return c[0] + c[1] * first + c[2] * second + c[3] * third;
  }
  Values slope(const Eigen::Vector4f& c) const {
    return c[1] + kRoot2 * c[2] * inside + kRoot3 / kRoot2 * c[3] * (inside.square() - 1);
  }

  Values inside, first, second, third;
};

struct Set {
  Indices columns;
  Eigen::VectorXf theta;
  Floats z = {};  // Of variance 1.
  Eigen::Vector4f link = Eigen::Vector4f::Zero();
  float explained = 0;  // The share of variance, less the terms' penalties.
};

struct Child {
  float expected;
  Index parent, column;
  float sine;
};

class Search {
 public:
  Search(const MatrixView& x, const Vector& y, const Vector& weights)
      : rows_(y.size()), y_(padded(y)), shares_(padded(weights / rows_)) {
    append(x);
  }

  Index cols() const { return length(x_); }

  void append(const MatrixView& x) {
    const Index first = cols(), count = x.cols();
    with_bend_.conservativeResize(first + count);
    for (Index j = 0; j < count; ++j) {
      const Floats& own = x_.emplace_back(padded(x.col(j)));
      const Floats bend = own.square() - 1 - (shares_ * own.cube()).sum() * own;
      const float variance = (shares_ * bend.square()).sum();
      with_bend_[first + j] =
          variance > 1e-3F ? (shares_ * bend * y_).sum() / std::sqrt(variance) : 0;
    }
    rounded_.append(x);
  }

  // Completes a set from its columns and theta.
  Set fitted(Set set) const {
    set.z.setZero(y_.size());
    for (Index k = 0; k < length(set.columns); ++k) set.z += set.theta[k] * x_[set.columns[k]];
    const float deviation = std::sqrt((shares_ * set.z.square()).sum());
    if (!(deviation > 1e-3F)) return {std::move(set.columns), 0 * set.theta, 0 * set.z};
    set.theta /= deviation;
    set.z *= 1 / deviation;

    std::array<Lanes, 10> sums;
    sums.fill(Lanes::Zero());
    for (Index i = 0; i < y_.size(); i += 8) {
      const Terms<Lanes> h(set.z.segment<8>(i));
      const Lanes w = shares_.segment<8>(i), y = y_.segment<8>(i), second = w * h.second,
                  third = w * h.third;
      sums[0] += second, sums[1] += second * h.first, sums[2] += second * h.second;
      sums[3] += third, sums[4] += third * h.first, sums[5] += third * h.second,
          sums[6] += third * h.third;
      sums[7] += w * y * h.first, sums[8] += second * y, sums[9] += third * y;
    }
    Eigen::Matrix4f products = Eigen::Matrix4f::Identity();
    for (int k = 0; k < 7; ++k) products(2 + (k > 2), k - 3 * (k > 2)) = sums[k].sum();
    // The ridge is for an index with under four values.
    products.diagonal().tail<2>() = 1.001F * products.diagonal().tail<2>().array() + 1e-3F;
    const Eigen::LLT<Eigen::Matrix4f> factor(products);
    const Eigen::Vector4f coordinates =
        factor.matrixL().solve(Eigen::Vector4f(0, sums[7].sum(), sums[8].sum(), sums[9].sum()));
    const Eigen::Array4f gains = (coordinates.array().square() - kTermPenalty / rows_).max(0.0F);
    set.link = factor.matrixU().solve((gains > 0).select(coordinates.array(), 0).matrix().eval());
    set.explained = std::isfinite(set.link.sum()) ? std::min(gains.sum(), 0.999F) : 0;
    return set;
  }

  // The vector whose product with a column is that column's step.
  Floats steps(const Set& set) const {
    Floats scores(y_.size());
    Lanes curvature = Lanes::Constant(1e-9F);
    for (Index i = 0; i < y_.size(); i += 8) {
      const Terms<Lanes> h(set.z.segment<8>(i));
      const Lanes slope = h.slope(set.link), weighted = shares_.segment<8>(i) * slope;
      scores.segment<8>(i) = weighted * (y_.segment<8>(i) - h.curve(set.link));
      curvature += weighted * slope;
    }
    return scores * (1 / curvature.sum());
  }

  // One step along the gradient in theta, which is Gauss-Newton's for uncorrelated columns.
  Set stepped(Set set) const {
    if (length(set.columns) < 3) return set;
    const Floats scores = steps(set);
    Set next{set.columns, set.theta};
    for (Index k = 0; k < next.theta.size(); ++k)
      next.theta[k] += (x_[set.columns[k]] * scores).sum();
    next = fitted(std::move(next));
    return next.explained > set.explained ? next : set;
  }

  // The best `each` children of `count` sets from `first`. For orthonormal z and x,
  //     h_k(z cos a + x sin a) = sum_j sqrt(C(k, j)) cos^(k-j) a sin^j a h_{k-j}(z) h_j(x).
  // So the residual's moments with h_i(z) h_j(x) give the link at every angle a. That with h2(x) is
  // taken from y.
  void add_children(const std::vector<Set>& live, Index first, Index count, Index each,
                    std::vector<Child>& out) const {
    Eigen::MatrixXf vectors(y_.size(), 3 * count);
    for (Index k = 0; k < count; ++k) {
      const Set& set = live[first + k];
      for (Index i = 0; i < y_.size(); i += 8) {
        const Terms<Lanes> h(set.z.segment<8>(i));
        const Lanes residual = shares_.segment<8>(i) * (y_.segment<8>(i) - h.curve(set.link));
        Lanes::Map(&vectors(i, k)) = residual;
        Lanes::Map(&vectors(i, count + k)) = residual * h.first;
        Lanes::Map(&vectors(i, 2 * count + k)) = residual * h.second;
      }
    }
    const Eigen::ArrayXXf with_x = rounded_.products(vectors);
    Floats best(cols()), sines(cols()), own(cols());
    for (Index k = 0; k < count; ++k) {
      const Set& set = live[first + k];
      const Eigen::Vector4f& link = set.link;
      best.setZero();
      // The tangent of the angle, if the column has about the weight of each of the others.
      for (const float ratio : {-1.0F, 1.0F, -0.5F, 0.5F}) {
        const float s =
            set.columns.empty() ? 1 : ratio / std::sqrt(ratio * ratio + set.theta.size());
        const float c = std::sqrt(1 - s * s);
        own = (link[1] * c + s * with_x.col(k)).square() +
              (link[2] * c * c + kRoot2 * c * s * with_x.col(count + k) + s * s * with_bend_)
                  .square() +
              (link[3] * c * c * c + kRoot3 * c * c * s * with_x.col(2 * count + k)).square();
        sines = best.cwiseTypedLess(own).select(Floats::Constant(own.size(), s), sines);
        best = best.max(own);
      }
      best(set.columns) = 0;
      const float before = link.tail<3>().squaredNorm();
      for (Index taken = 0, j; taken < each && best.maxCoeff(&j) > 0; ++taken) {
        out.push_back({set.explained + std::exchange(best[j], 0) - before, first + k, j, sines[j]});
      }
    }
  }

 private:
  // With zeros, to whole lanes.
  static Floats padded(const VectorView& values) {
    Floats out = Floats::Zero(padded_rows(values.size()));
    out.head(values.size()) = values.cast<float>();
    return out;
  }

  Index rows_;
  Floats y_, shares_, with_bend_;
  std::vector<Floats> x_;
  CoarseColumns rounded_;
};

std::vector<Set> next_level(const Search& search, const std::vector<Set>& live, Index width,
                            const Context& context) {
  const Index count = length(live), rows = live[0].z.size(),
              each = std::max(tuning::kLeaders / 2, width / count);
  std::vector<std::vector<Child>> groups((count + kGroup - 1) / kGroup);
  context.for_each(length(groups), kGroup * rows * search.cols(), [&](Index g, int) {
    search.add_children(live, g * kGroup, std::min(kGroup, count - g * kGroup), each, groups[g]);
  });
  std::vector<Child> children;
  for (const std::vector<Child>& some : groups)
    children.insert(children.end(), some.begin(), some.end());
  std::stable_sort(children.begin(), children.end(),
                   [](const Child& a, const Child& b) { return a.expected > b.expected; });

  // The fits reorder the leaders, so half as many again are given one.
  std::vector<Set> next;
  std::set<Indices> seen;
  for (const auto& [expected, parent, column, sine] : children) {
    if (length(next) == width + width / 2) break;
    Set set{live[parent].columns, Eigen::VectorXf(live[parent].theta.size() + 1)};
    set.columns.push_back(column);
    set.theta << std::sqrt(1 - sine * sine) * live[parent].theta, sine;
    if (seen.insert(sorted(set.columns)).second) next.push_back(std::move(set));
  }
  context.for_each(length(next), 30 * rows, [&](Index k, int) {
    next[k] = search.stepped(search.fitted(std::move(next[k])));
  });
  std::stable_sort(next.begin(), next.end(),
                   [](const Set& a, const Set& b) { return a.explained > b.explained; });
  next.resize(std::min(width, length(next)));
  return next;
}

}  // namespace

BeamResult cubic_beam(const MatrixView& x, const Vector& y, const Vector& weights,
                      const Vector& start, const BeamOptions& options, const Context& context) {
  Search search(x, y, weights);
  Indices leading(start.size());
  std::iota(leading.begin(), leading.end(), 0);
  std::vector<Set> live{search.fitted({leading, start.cast<float>()})};
  const double units = square(weights.sum()) / weights.squaredNorm(), left = 1 - live[0].explained;
  BeamResult best{{}, {}, kInfinity};
  double orders = 0, previous = 0;
  for (Index added = 1, rises = 0;
       rises < options.patience && start.size() + added <= options.most_columns; ++added) {
    if (options.more_columns && !live[0].columns.empty()) {
      Matrix scores(y.size(), std::min(length(live), options.leading));
      for (Index k = 0; k < scores.cols(); ++k)
        scores.col(k) = search.steps(live[k]).head(y.size()).cast<double>();
      search.append(options.more_columns(scores));
    }
    live = next_level(search, live, options.width, context);
    if (live.empty()) break;
    const double stepwise =
        units * std::log((1 - live[0].explained) / left) + added * options.penalty;
    rises += stepwise >= std::exchange(previous, stepwise);
    // The same set can be reached in added! orders.
    const double criterion = stepwise - 2 * (orders += std::log(added));
    if (criterion < best.criterion)
      best = {live[0].columns, live[0].theta.cast<double>(), criterion};
    if (stepwise < -options.decisive) break;
  }
  return best;
}

}  // namespace singleindex
