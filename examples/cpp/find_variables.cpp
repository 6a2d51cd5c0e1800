// Runs the index search from C++, without Python.

#include <cmath>
#include <iostream>
#include <random>

#include "singleindex/search/ranks.hpp"
#include "singleindex/search/search.hpp"

int main() {
  using namespace singleindex;
  constexpr Index kRows = 300, kColumns = 1000;
  std::mt19937 engine(1);
  std::normal_distribution<> normal;
  const auto draw = [&] { return normal(engine); };
  const Matrix x = Matrix::NullaryExpr(kRows, kColumns, draw);
  const Vector z = 0.6 * x.col(7) - 0.8 * x.col(512);
  const Vector y = z.cwiseAbs2() + 0.2 * Vector::NullaryExpr(kRows, draw);

  SearchOptions options;
  options.penalty = std::log(kRows) + 2 * std::log(kColumns);
  options.max_features = 20;
  const Vector weights = Vector::Ones(kRows);
  const Problem problem(squared_error(standardized(y, weights), weights));
  const SearchResult found = index_search(matrix_source(x), problem, options);

  std::cout << "columns:";
  for (const Index column : sorted(found.support)) std::cout << ' ' << column;
  std::cout << "\ndegree: " << found.fit.model.last().shape.degree << '\n';
}
