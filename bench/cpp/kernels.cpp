// The kernels on one thread, beside the machine's own limits: reading, writing and multiplying.

#include <benchmark/benchmark.h>

#include "random.hpp"
#include "singleindex/base/cross.hpp"
#include "singleindex/basis/hermite.hpp"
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

// Standardises X and stores it in 16 bits.
void first_pass(benchmark::State& state) {
  const ProductQuery query{{10}, response(), {}};
  measure(state, 10.0 * wide().size(), 0, [&] { matrix_source(wide()).rank(query); });
}

void product_pass(benchmark::State& state) {
  const BlockSource source = matrix_source(wide());
  const ProductQuery query{{10}, response(), {}};
  measure(state, 2.0 * wide().size(), 0, [&] { source.rank(query); });
}

void beam_pass(benchmark::State& state) {
  constexpr Index kModels = 48;
  const BlockSource source = matrix_source(wide());
  const Matrix v = normal_matrix(kRows, kModels, 3);
  const std::vector<Query> queries{ProductQuery{{10}, v, {}}, QuadraticQuery{{10}, v, v, {}}};
  measure(state, 0, 2.0 * 4 * kModels * wide().size(), [&] { source.scan(queries); });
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
BENCHMARK(first_pass);
BENCHMARK(product_pass);
BENCHMARK(beam_pass);
BENCHMARK(tensor_steps);
BENCHMARK(scad_path);

}  // namespace
}  // namespace singleindex

int main(int argc, char** argv) {
  benchmark::SetDefaultTimeUnit(benchmark::kMillisecond);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
