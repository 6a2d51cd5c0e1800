#include "singleindex/search/search.hpp"

#include <doctest/doctest.h>

#include "random.hpp"
#include "singleindex/penalized/path.hpp"
#include "singleindex/search/entry_test.hpp"
#include "singleindex/search/ranks.hpp"
#include "singleindex/sieve/tensor_screen.hpp"

using namespace singleindex;

namespace {

Problem problem_of(const Vector& y) {
  const Vector ones = Vector::Ones(y.size());
  return Problem(squared_error(standardized(y, ones), ones));
}

BlockSource source_of(const Matrix& x, int threads = 1) {
  return matrix_source(x, {0, {}, Outliers::kWinsorized}, Context(threads));
}

template <class Options = SearchOptions>
Options options_for(const Matrix& x) {
  Options options;
  options.penalty = std::log(x.rows()) + 3 * std::log(x.cols());
  options.max_features = x.rows() / 3;
  return options;
}

// Notes each time that the proposer it stands for is run.
class Watched final : public Proposer {
 public:
  Watched(std::shared_ptr<const Proposer> inner, std::set<std::string>& run)
      : inner_(std::move(inner)), run_(run) {}

  std::string name() const override { return inner_->name(); }
  bool needed(const Workspace& search) const override { return inner_->needed(search); }
  Index work() const override { return inner_->work(); }
  std::optional<State> propose(const Workspace& search) const override {
    run_.insert(name());
    return inner_->propose(search);
  }

 private:
  std::shared_ptr<const Proposer> inner_;
  std::set<std::string>& run_;
};

// Offers given columns, with equal coefficients.
class Guess final : public Proposer {
 public:
  Guess(Indices columns, Index cost = 1) : columns_(std::move(columns)), cost_(cost) {}

  std::string name() const override { return "guess"; }
  Index work() const override { return cost_; }
  std::optional<State> propose(const Workspace& search) const override {
    search.pool.hold(columns_);
    return search.from_root(columns_, Vector::Ones(length(columns_)));
  }

 private:
  Indices columns_;
  Index cost_;
};

}  // namespace

TEST_CASE("both screens find an even link, on several threads") {
  const Matrix x = normal_matrix(400, 3000, 1);
  const Problem problem =
      problem_of((x.col(7) - x.col(2500)).cwiseAbs2() / 2 + 0.2 * normal_matrix(400, 1, 2));
  const BlockSource source = source_of(x, 3);
  const Indices truth{7, 2500};
  CHECK(sorted(tensor_screen(source, problem, options_for<TensorScreenOptions>(x)).support) ==
        truth);
  const SearchResult found = index_search(source, problem, options_for(x));
  CHECK(sorted(found.support) == truth);
  CHECK(found.stop == SearchStop::kDecisive);
}

TEST_CASE("on skewed noise every search for a hidden link is run, and nothing is selected") {
  const Matrix x = normal_matrix(150, 600, 1);
  std::set<std::string> run;
  Proposers watched;
  for (const auto& proposer : default_proposers()) {
    watched.push_back(std::make_shared<Watched>(proposer, run));
  }
  const Problem problem = problem_of(normal_matrix(150, 1, 2).array().exp());
  const SearchResult found = index_search(source_of(x, 3), problem, options_for(x), watched);
  run.erase("pursuit");
  CHECK(run == std::set<std::string>{"bins", "narrow beam", "near copies", "widest beam"});
  CHECK(found.support.empty());
  CHECK(found.stop == SearchStop::kExhausted);
}

TEST_CASE("anything may propose, and the entry test decides") {
  const Matrix x = normal_matrix(300, 200, 1);
  const Vector z = x.middleCols(10, 6).rowwise().sum() / std::sqrt(6);
  const Problem problem =
      problem_of((3 * z).array().cos().matrix() + 0.2 * normal_matrix(300, 1, 2));
  const auto search = [&](Indices guess, Index cost) {
    const Proposers one{std::make_shared<Guess>(std::move(guess), cost)};
    return index_search(source_of(x), problem, options_for(x), one);
  };
  const Indices truth{10, 11, 12, 13, 14, 15};
  const SearchResult helped = search(truth, 1);
  CHECK(sorted(helped.support) == truth);
  CHECK(helped.proposer == "guess");
  CHECK(search({1, 2, 3}, 1).support.empty());
  const SearchResult dear = search(truth, 1'000'000);
  CHECK(dear.support.empty());
  CHECK(dear.stop == SearchStop::kWorkBudget);
}

TEST_CASE("a tail on several degrees of freedom maps to about the same tail on one") {
  // On two degrees of freedom the tail is exp(-x / 2).
  for (const double value : {15.0, 30.0, 80.0}) {
    const double tail = std::erfc(std::sqrt(on_one_freedom(value, 2) / 2));
    CHECK(std::abs(std::log(tail) + value / 2) < 0.15);
  }
}

TEST_CASE("degenerate inputs end with finite results") {
  for (unsigned seed = 0; seed < 60; ++seed) {
    const Index rows = 3 + seed * 7 % 40, cols = 1 + seed * 11 % 50;
    Matrix x = normal_matrix(rows, cols, seed);
    if (seed % 2) x = x.array().round();
    if (seed % 3 == 0) x.col(cols - 1) = x.col(0);
    if (seed % 5 == 0) x.col(cols / 2).setZero();
    Problem problem = problem_of(x.col(0) * (seed % 7));
    if (seed % 4 == 1) {
      problem.family = log_loss({(x.col(0).array() > 0).cast<double>(), problem.weights()});
    }
    Indices labels(rows);
    for (Index i = 0; i < rows; ++i) labels[i] = i / 2;
    if (seed % 5 == 1) problem.dependence = clustered_rows(labels);
    if (seed % 5 == 2) problem.dependence = serial_rows();
    const BlockSource source = matrix_source(x, {0, {}, Outliers::kWinsorized, problem.dependence});

    SearchOptions search = options_for(x);
    search.highest_degree = std::max<Index>(rows / 10, 1);
    CHECK(index_search(source, problem, search).fit.model.eta.allFinite());
    auto screen = options_for<TensorScreenOptions>(x);
    screen.degree = 1 + seed % 3;
    CHECK(std::isfinite(tensor_screen(source, problem, screen).path.back().criterion));
    PathOptions options;
    options.alphas = Eigen::Vector3d(1, 0.1, 0.01);
    options.relative = true;
    options.degree = 1 + seed % 3;
    CHECK(penalized_path(source, problem, options).back().coefs.allFinite());
  }
}
