// Runs the index search from C++, without Python.

#include <cmath>
#include <iostream>
#include <random>

#include "singleindex/screen/index_search.hpp"

int main() {
  using namespace singleindex;
  constexpr Index kRows = 300, kColumns = 1000;
  std::mt19937 engine(1);
  std::normal_distribution<> normal;
  const auto draw = [&] { return normal(engine); };
  const Matrix x = Matrix::NullaryExpr(kRows, kColumns, draw);
  const Vector z = 0.6 * x.col(7) - 0.8 * x.col(512);
  const Vector y = z.cwiseAbs2() + 0.2 * Vector::NullaryExpr(kRows, draw);

  IndexSearchOptions options;
  options.price = std::log(kRows) + 3 * std::log(kColumns);
  options.max_features = 20;
  const Problem problem(y, Vector::Ones(kRows), Matrix(kRows, 0), Loss(), kRows);
  IndexSearchResult found = index_search(matrix_source(x), problem, y, options);

  std::sort(found.support.begin(), found.support.end());
  std::cout << "columns:";
  for (const Index column : found.support) std::cout << ' ' << column;
  std::cout << "\ndegree: " << found.degree << '\n';
}
