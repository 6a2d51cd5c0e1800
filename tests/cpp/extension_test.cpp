// A loss and a container that the core has never seen, written as docs/architecture.md says.

#include <doctest/doctest.h>

#include <cmath>

#include "random.hpp"
#include "singleindex/search/search.hpp"

using namespace singleindex;

namespace {

class LogCosh final : public Family {
 public:
  using Family::Family;

  Traits traits() const override { return {}; }
  Vector deviance(const Vector& eta) const override {
    return 2 * (response() - eta).array().cosh().log();
  }
  Derivatives derivatives(const Vector& eta) const override {
    const Eigen::ArrayXd residual = response() - eta, score = residual.tanh();
    return {score, 1 - score.square(), (residual != 0).select(score / residual, 1)};
  }
};

// The product of every pair of a matrix's columns, which is never stored.
class Products final : public Columns {
 public:
  explicit Products(Matrix x) : Columns(x.rows(), x.cols() * x.cols()), x_(std::move(x)) {}

  void read(const Indices& columns, Eigen::Ref<Matrix> out) const override {
    for (Index j = 0; j < length(columns); ++j) {
      out.col(j) = x_.col(columns[j] / x_.cols()).cwiseProduct(x_.col(columns[j] % x_.cols()));
    }
  }

 private:
  Matrix x_;
};

}  // namespace

TEST_CASE("a new loss and a new container work with the whole search") {
  const Matrix x = normal_matrix(500, 20, 1);
  const Vector ones = Vector::Ones(500);
  Vector y = x.col(1).cwiseProduct(x.col(2)) - x.col(3).cwiseProduct(x.col(9)) / 2 +
             0.3 * normal_matrix(500, 1, 2);
  y.head(25).array() += 8;
  const BlockSource source(
      Block(std::make_shared<Products>(x), ones, {0, {}, Outliers::kWinsorized},
            std::make_shared<BlockCache>(1 << 24)),
      Context());
  SearchOptions options;
  options.penalty = 20;
  options.max_features = 50;

  const SearchResult found =
      index_search(source, Problem(std::make_shared<LogCosh>(FamilyData{y, ones})), options);
  CHECK(sorted(found.support) == Indices{1 * 20 + 2, 3 * 20 + 9});
  // The intercept's estimating equation holds under this loss, and not under least squares.
  const Eigen::ArrayXd residual = y - found.fit.model.eta;
  CHECK(std::abs(residual.tanh().mean()) < 0.01);
  CHECK(residual.mean() > 0.2);
}
