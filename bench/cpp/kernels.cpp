// The kernels on one thread, beside the machine's own limits: reading, writing and multiplying.

#include <benchmark/benchmark.h>

#include <numeric>

#include "random.hpp"
#include "singleindex/base/cross.hpp"
#include "singleindex/basis/hermite.hpp"
#include "singleindex/columns/sparse.hpp"
#include "singleindex/penalized/path.hpp"
#include "singleindex/sieve/tensor_screen.hpp"

namespace singleindex {
namespace {

constexpr Index kRows = 1000, kCols = 20'000;

const Matrix& wide() {
  static const Matrix x = normal_matrix(kRows, kCols, 1);
  return x;
}

Vector response() { return wide().leftCols(10).rowwise().sum() + normal_matrix(kRows, 1, 2); }

// Runs `work`, and reports rates from the bytes that it moves and the operations that it does.
template <class Work>
void measure(benchmark::State& state, double bytes, double operations, Work work) {
  work();
  for ([[maybe_unused]] auto _ : state) {
    work();
    benchmark::ClobberMemory();
  }
  constexpr auto kRate = benchmark::Counter::kIsIterationInvariantRate;
  if (bytes > 0) state.counters["bytes"] = {bytes, kRate};
  if (operations > 0) state.counters["operations"] = {operations, kRate};
}

void limit_read(benchmark::State& state) {
  const Vector v = response();
  measure(state, 8.0 * wide().size(), 0, [&] { benchmark::DoNotOptimize(cross(wide(), v)); });
}

void limit_write(benchmark::State& state) {
  Matrix out(2000, 8008);
  measure(state, 8.0 * out.size(), 0, [&] { out.setOnes(); });
}

void limit_product(benchmark::State& state) {
  const Matrix left = normal_matrix(500, kRows, 3);
  Matrix out(500, 2000);
  measure(state, 0, 2.0 * kRows * out.size(),
          [&] { out.noalias() = left * wide().leftCols(2000); });
}

void basis(benchmark::State& state) {
  const Matrix x = normal_matrix(2000, 10, 1);
  Matrix out(2000, 8008);
  measure(state, 8.0 * out.size(), 0, [&] { tensor_hermite(x, 6, true, Context(), out); });
}

void thin_product(benchmark::State& state) {
  const Matrix a = normal_matrix(kRows, 32, 1), b = normal_matrix(kRows, 24, 2);
  Matrix out(32, 24);
  measure(state, 0, 2.0 * kRows * out.size(), [&] { cross(a, b, out); });
}

void weighted_gram(benchmark::State& state) {
  const Matrix a = normal_matrix(100'000, 24, 1);
  const Vector weights = Vector::Ones(a.rows());
  measure(state, 0, 25.0 * a.size(), [&] { benchmark::DoNotOptimize(gram(a, weights)); });
}

BlockSource source_of(std::shared_ptr<const Columns> columns) {
  return {Block(std::move(columns), Vector::Ones(kRows), {},
                std::make_shared<BlockCache>(Index{1} << 28)),
          Context()};
}

Indices all_rows() {
  Indices rows(kRows);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

// Standardises X and stores it in 16 bits. The argument says whether X is stored by rows.
void first_pass(benchmark::State& state) {
  const auto columns = state.range(0)
                           ? dense_columns(wide().data(), kRows, kCols, kCols, 1, all_rows())
                           : dense_columns(wide());
  measure(state, 10.0 * wide().size(), 0, [&] { source_of(columns).block().survey(Context()); });
}

// The argument is the number of vectors.
void later_pass(benchmark::State& state, const BlockSource& source, double bytes, double cells) {
  const ProductQuery query{{10}, normal_matrix(kRows, state.range(0), 3), {}};
  measure(state, bytes, 2.0 * state.range(0) * cells, [&] { source.rank(query); });
}

void dense_pass(benchmark::State& state) {
  later_pass(state, matrix_source(wide()), 2.0 * wide().size(), wide().size());
}

using ByteMatrix = Eigen::Matrix<std::int8_t, Eigen::Dynamic, Eigen::Dynamic>;

std::shared_ptr<Columns> genotypes() {
  static const ByteMatrix calls = (wide().array() + 1).round().max(0).min(2).cast<std::int8_t>();
  return dense_columns(calls.data(), kRows, kCols, 1, kRows, all_rows());
}

void packing(benchmark::State& state) {
  measure(state, 1.25 * wide().size(), 0,
          [&] { source_of(genotypes()).block().survey(Context()); });
}

void packed_pass(benchmark::State& state) {
  later_pass(state, source_of(genotypes()), wide().size() / 4.0, wide().size());
}

void sparse_pass(benchmark::State& state) {
  std::vector<double> values;
  std::vector<std::int32_t> rows, starts{0};
  for (const auto& column : wide().colwise()) {
    for (std::int32_t i = 0; i < kRows; ++i) {
      if (column[i] > 2) values.push_back(column[i]), rows.push_back(i);
    }
    starts.push_back(static_cast<std::int32_t>(rows.size()));
  }
  const auto columns =
      sparse_columns(values.data(), rows.data(), starts.data(), kRows, kCols, all_rows());
  later_pass(state, source_of(columns), 16.0 * values.size(), values.size());
}

void bin_pass(benchmark::State& state) {
  const BlockSource source = matrix_source(wide());
  const BinQuery query{{10}, response()};
  measure(state, 2.0 * wide().size(), 0, [&] { source.rank(query); });
}

void tensor_steps(benchmark::State& state) {
  const Problem problem(squared_error(response(), Vector::Ones(kRows)));
  // Eight steps at degree 2 sum 165 moments and 44 products with residuals, for each column.
  measure(state, 0, 2.0 * 209 * wide().size(),
          [&] { tensor_screen(matrix_source(wide()), problem, {{20, 8, 8, {}}, 2}); });
}

void scad_path(benchmark::State& state) {
  PathOptions options;
  options.alphas = Vector::LinSpaced(100, 0, std::log(0.01)).array().exp();
  options.relative = true;
  const Problem problem(squared_error(response(), Vector::Ones(kRows)));
  measure(state, 0, 0, [&] { penalized_path(matrix_source(wide()), problem, options); });
}

BENCHMARK(limit_read);
BENCHMARK(limit_write);
BENCHMARK(limit_product);
BENCHMARK(basis);
BENCHMARK(thin_product);
BENCHMARK(weighted_gram);
BENCHMARK(first_pass)->Arg(0)->Arg(1);
BENCHMARK(dense_pass)->Arg(1)->Arg(48);
BENCHMARK(packing);
BENCHMARK(packed_pass)->Arg(1)->Arg(12);
BENCHMARK(sparse_pass)->Arg(1);
BENCHMARK(bin_pass);
BENCHMARK(tensor_steps);
BENCHMARK(scad_path);

}  // namespace
}  // namespace singleindex

int main(int argc, char** argv) {
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
