#include "singleindex/basis/hermite.hpp"

#include <algorithm>
#include <cmath>

#include "singleindex/basis/multi_index.hpp"

namespace singleindex {
namespace {

constexpr Index kRowsPerTask = 2048;

// Consecutive terms share their leading factors, so those products are kept and most terms cost
// one multiplication a row from operands that stay in cache.
void fill_rows(const MatrixView& x, Index degree, bool weighted, const Context& context,
               Eigen::Ref<Matrix> out) {
  Matrix leading(x.rows(), degree + 1);
  leading.col(0).setOnes();
  if (weighted) {
    leading.col(0) = x.rowwise().squaredNorm().unaryExpr([](double s) { return std::exp(-s / 4); });
  }
  Matrix single(x.rows(), x.cols() * (degree + 1));
  for (Index j = 0; j < x.cols(); ++j) {
    // Where the weight underflows the polynomial may overflow; their product is zero.
    hermite((leading.col(0).array() > 0).select(x.col(j), 0),
            single.middleCols(j * (degree + 1), degree + 1));
  }
  out.col(0) = leading.col(0);

  Monomial term;
  Indices factors, kept;
  for (Index column = 1; column < out.cols(); ++column) {
    if (column % 1024 == 0) context.poll();
    advance(term, x.cols());
    factors.clear();
    for (Index k = 0; k < length(term); ++k) {
      if (k == 0 || term[k] != term[k - 1]) factors.push_back(term[k] * (degree + 1));
      ++factors.back();
    }
    const Index last = factors.back();
    factors.pop_back();
    Index depth = std::mismatch(factors.begin(), factors.end(), kept.begin(), kept.end()).first -
                  factors.begin();
    for (; depth < length(factors); ++depth) {
      leading.col(depth + 1) = leading.col(depth).cwiseProduct(single.col(factors[depth]));
    }
    out.col(column) = leading.col(depth).cwiseProduct(single.col(last));
    kept.swap(factors);
  }
}

}  // namespace

void hermite(const VectorView& x, Eigen::Ref<Matrix> out) {
  out.col(0).setOnes();
  if (out.cols() > 1) out.col(1) = x;
  for (Index k = 2; k < out.cols(); ++k) {
    const double ahead = 1 / std::sqrt(k);
    const double behind = std::sqrt((k - 1.0) / k);
    out.col(k) = ahead * x.cwiseProduct(out.col(k - 1)) - behind * out.col(k - 2);
  }
}

void tensor_hermite(const MatrixView& x, Index degree, bool weighted, const Context& context,
                    Eigen::Ref<Matrix> out) {
  require(out.rows() == x.rows() && count_terms(x.cols(), degree) == out.cols(),
          "the output must have one column for each term");
  const Index tasks = (x.rows() + kRowsPerTask - 1) / kRowsPerTask;
  context.for_each(tasks, kRowsPerTask * out.cols(), [&](Index task, int) {
    const Index first = task * kRowsPerTask;
    const Index rows = std::min(kRowsPerTask, x.rows() - first);
    fill_rows(x.middleRows(first, rows), degree, weighted, context, out.middleRows(first, rows));
  });
}

}  // namespace singleindex
