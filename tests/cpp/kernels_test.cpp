#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include "random.hpp"
#include "singleindex/base/cholesky.hpp"
#include "singleindex/base/cross.hpp"
#include "singleindex/basis/hermite.hpp"
#include "singleindex/basis/multi_index.hpp"
#include "singleindex/columns/sparse.hpp"
#include "singleindex/model/link.hpp"
#include "singleindex/pass/source.hpp"
#include "singleindex/pass/tensor_model.hpp"

using namespace singleindex;

TEST_CASE("cross products are right for every ragged tile") {
  for (const Index rows : {1, 3, 17, 1027}) {
    for (Index p = 0; p < 10; ++p) {
      const Matrix a = normal_matrix(rows, p, 1), b = normal_matrix(rows, 9 - p, 2);
      CHECK((cross(a, b) - a.transpose().lazyProduct(b)).norm() < 1e-10);
      CHECK((gram(a) - a.transpose().lazyProduct(a)).norm() < 1e-10);
    }
  }
}

TEST_CASE("copies of a column tie exactly wherever they stand") {
  const Matrix products = cross(normal_matrix(103, 1, 1).replicate(1, 7), normal_matrix(103, 1, 2));
  CHECK(products.minCoeff() == products.maxCoeff());
}

TEST_CASE("a dependent term is skipped and the rest still solve") {
  Matrix a = normal_matrix(30, 4, 1);
  a.col(2) = a.col(0) - a.col(1);
  const Vector y = a.col(0) + 2 * a.col(3);
  const Vector coefs = Cholesky(gram(a)).solve(cross(a, y));
  CHECK((coefs - Eigen::Vector4d(1, 0, 0, 2)).norm() < 1e-10);
}

TEST_CASE("the central range is that of the sorted values, for tails of every size") {
  for (const Index rows : {1, 2, 7, 130, 1001}) {
    for (const double share : {0.001, 0.01, 0.03, 0.1, 0.6}) {
      const Vector values = (20 * normal_matrix(rows, 1, 1)).array().round();
      Vector ordered = values;
      std::sort(ordered.begin(), ordered.end());
      const Index out = std::min<Index>(std::ceil(share * rows), (rows - 1) / 2);
      CHECK(central_range(values, share).lower == ordered[out]);
      CHECK(central_range(values, share).upper == ordered[rows - 1 - out]);
    }
  }
}

TEST_CASE("counting terms reports overflow and nothing short of it") {
  CHECK(count_terms(10, 6) == 8008);
  CHECK(count_terms(33, 33) == 7219428434016265740);
  CHECK_FALSE(count_terms(34, 33).has_value());
  CHECK_FALSE(count_terms(std::numeric_limits<Index>::max(), 1).has_value());
}

TEST_CASE("the tensor basis is the product of its factors, across row tasks") {
  const Matrix x = normal_matrix(2100, 3, 1);
  const Powers powers = term_powers(3, 4);
  Matrix basis(x.rows(), powers.rows()), single(x.rows(), 5);
  tensor_hermite(x, 4, false, Context(2), basis);
  for (Index t = 0; t < powers.rows(); ++t) {
    Vector product = Vector::Ones(x.rows());
    for (Index j = 0; j < 3; ++j) {
      hermite(x.col(j), single);
      product.array() *= single.col(powers(t, j)).array();
    }
    CHECK((basis.col(t) - product).norm() < 1e-10);
  }
}

TEST_CASE("a link's derivatives match its differences, in the tails too") {
  Link link{0.3, 1.5, {-1, 1}, {-2, 2}, normal_matrix(6, 1, 1)};
  const Vector z = Vector::LinSpaced(12, -2.75, 2.75), step = Vector::Constant(12, 1e-6);
  for (const int order : {0, 1}) {
    const Vector difference =
        (link.evaluate(z + step, order) - link.evaluate(z - step, order)) / 2e-6;
    CHECK((difference - link.evaluate(z, order + 1)).norm() < 1e-7);
  }
}

TEST_CASE("coarse products stay within their bound when one cell holds the whole norm") {
  for (const Index rows : {2, 15, 16, 1000}) {
    Matrix x = normal_matrix(rows, 5, 1);
    x(0, 0) = 1e9;
    x(0, 1) = -1e9;
    x.col(2).setOnes();
    const BlockSource source = matrix_source(x);
    Scratch scratch;
    source.block().reserve();
    const Panel& panel = source.block().panel(0, scratch);
    const Vectors v(x, source.block().columns());
    Matrix exact(5, 5);
    for (Index j = 0; j < 5; ++j) exact.row(j) = source.block().exact(j).transpose() * x;
    CHECK(((panel.products(v) - exact).cwiseAbs() - panel.errors(v)).maxCoeff() <= 0);
  }
}

TEST_CASE("row-major bytes, sparse columns and a subset of rows read alike") {
  constexpr Index kRows = 29, kCols = 70;
  const Matrix x = (2 * normal_matrix(kRows, kCols, 1)).array().round();
  const Eigen::Matrix<std::int8_t, -1, -1, Eigen::RowMajor> bytes = x.cast<std::int8_t>();
  std::vector<double> values;
  std::vector<std::int32_t> row_of, starts{0};
  Indices rows, wanted{69, 0, 1, 2, 40};
  for (Index j = 0; j < kCols; ++j) {
    for (std::int32_t i = 0; i < kRows; ++i) {
      if (x(i, j) == 0) continue;
      values.push_back(x(i, j));
      row_of.push_back(i);
    }
    starts.push_back(static_cast<std::int32_t>(values.size()));
  }
  for (Index i = 0; i < kRows; ++i) {
    if (i % 5 != 1) rows.push_back(i);
  }
  for (const auto& columns :
       {dense_columns(bytes.data(), kRows, kCols, kCols, 1, rows),
        dense_columns(x.data(), kRows, kCols, 1, kRows, rows),
        sparse_columns(values.data(), row_of.data(), starts.data(), kRows, kCols, rows)}) {
    Matrix out(length(rows), length(wanted));
    columns->read(wanted, out);
    CHECK(out == x(rows, wanted));
  }
}

TEST_CASE("no pass depends on threads, cache budget, batching or an earlier pass") {
  Matrix x = normal_matrix(203, 4100, 1);
  x.col(5).setConstant(3);
  x(7, 9) = 999;
  const Matrix v = normal_matrix(203, 6, 2) / 10;
  const BlockOptions options{0, {}, Outliers::kWinsorized, serial_rows()};
  const BlockSource cached = matrix_source(x, options, Context(3));
  const BlockSource bare(
      Block(dense_columns(x), Vector::Ones(203), options, std::make_shared<BlockCache>(100'000)),
      Context());
  const Wanted all{5, true};
  const std::vector<Query> batch{
      ProductQuery{all, v, {0.5, 0.3}},
      TangentQuery{all, v.col(0), v.col(1).cwiseAbs2(), v.rightCols(2) / 100, {}, true},
      QuadraticQuery{all, v.leftCols(3), v.rightCols(3), {}},
      BinQuery{all, v.col(0)},
      SketchQuery{all, v.col(0)},
      LeverageQuery{all},
      TensorQuery{all, v.col(0), v.middleCols(1, 1), 2}};
  const auto check_equal = [](const Ranking& one, const Ranking& other) {
    CHECK(one.scores == other.scores);
    CHECK(one.scores.row(5).isZero(0));
    for (std::size_t k = 0; k < one.leaders[0].size(); ++k) {
      CHECK(one.leaders[0][k].column == other.leaders[0].at(k).column);
    }
  };
  const std::vector<Ranking> together = bare.scan(batch);
  for (Index k = 0; k < length(batch); ++k) check_equal(cached.rank(batch[k]), together[k]);
  for (const Index first : {1, 4}) {
    const TensorQuery query{all, v.col(0), v.middleCols(first, 2), 2};
    check_equal(cached.rank(query), bare.rank(query));
  }
}

TEST_CASE("tensor scores from carried moments equal the orthogonalised gains") {
  Matrix x = normal_matrix(150, 40, 1);
  x.col(3) = (x.col(3).array() > 0).cast<double>();
  x.col(4) = x.col(0) + 1e-5 * x.col(4);
  const BlockSource source = matrix_source(x);
  Matrix standard = x;
  for (auto column : standard.colwise()) {
    find_scaling(column, source.weights(), Outliers::kAsMeasured, 0).apply(column);
  }
  const Vector y = normal_matrix(150, 1, 2);
  for (Index selected = 0; selected <= 4; ++selected) {
    const Matrix scores =
        source.rank(TensorQuery{{0, true}, y, standard.leftCols(selected), 3}).scores;
    const TensorModel model(source.weights(), y, standard.leftCols(selected), 3);
    for (Index j = 0; j < 40; ++j)
      CHECK(scores(j, 0) == doctest::Approx(model.gain(standard.col(j))));
  }
}

TEST_CASE("the lowest failing item is reported, whichever thread met it") {
  const auto fail = [](Index item, int) {
    if (item % 7 == 3) throw std::runtime_error(std::to_string(item));
  };
  CHECK_THROWS_WITH(Context(4).for_each(100, 1'000'000, fail), "3");
}
