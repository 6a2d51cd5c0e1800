#pragma once

#include <functional>
#include <optional>

#include "singleindex/base/tails.hpp"
#include "singleindex/model/linearization.hpp"
#include "singleindex/model/refine.hpp"
#include "singleindex/search/options.hpp"

namespace singleindex {

// What the data say for a variable. Each statistic is on the scale of chi-squared with one degree
// of freedom, after allowing for the degrees of freedom that it really has.
struct Evidence {
  // The better of the permutation test and the t test.
  double statistic = 0;
  // The square of the robust t alone, which says whether the variable moves the mean.
  double sandwich = 0;
  // Where the classical t passes and the others do not: a p-value for the large residual of the
  // unit where the variable is furthest out, and for the other units' agreeing with it.
  double single_unit = 1;
  // Whether only the smoothing of the loss speaks for it.
  bool spurious = false;

  void merge(const Evidence& other);
};

struct TestOptions {
  // If positive, only as much is computed as it takes to compare the statistic with this value.
  double critical_value = 0;
  bool t_test = true;
  bool permutation_test = true;
  bool variance_weights = true;
  bool unwhitened_test = true;
  // A variable is tested by its score and by the change that a refit with it makes. This comes off
  // the second statistic. The better of two tests matters at a level of 5%, but not far below.
  double refit_handicap = 0;
  // If set, gives each row's mean square over the columns, which may predict its noise.
  std::function<const Vector&()> row_sizes = nullptr;
};

// The problem as the test weighs its rows at this model: whitened, and by their precision where
// the noise grows with the mean.
Problem for_testing(Problem problem, const Model& model, const TestOptions& options);

// The parameters that were fitted to find a direction, beyond its one coefficient.
struct Freedom {
  Index levels = 0;
  Index bends = 0;

  Index total() const { return 1 + levels + bends; }
};

// The statistic of a category or a curve, as that of a line which has all of the level.
double on_one_line(double value, Freedom freedom);

// Judges variables that a fitted model lacks, each by its own score. The rows are whitened by the
// model's residuals, and scores are pooled over the units of the problem's Dependence.
//
// Two tests are run, and either may pass, since each is conservative where the other is sharp:
//  - The permutation test pairs the variable, less what the model's own columns predict of it, with
//    slope times residual. It assumes nothing of either distribution, but cannot reach a small
//    level from a few units.
//  - The t test takes the smaller of the classical t and the robust one (CR2, with Satterthwaite's
//    degrees of freedom). It fails when a few units hold the evidence, as rare carriers do.
//
// Whitening clusters leaves mostly the differences within them. A slope may lie between them only,
// as for a slow or noisy measurement, and the reported fit has it. So a column that fails is also
// tested unwhitened.
class EntryTest {
 public:
  // The model must outlive the test.
  EntryTest(Problem problem, const Model& without, const TestOptions& options);

  const Linearization& near() const { return near_; }
  // This test, then its unwhitened twin if it has one.
  std::vector<const EntryTest*> versions() const;

  // For a step of the index towards a column, or towards the best scoring of a category's levels.
  Evidence of(const MatrixView& x) const;

  // For x, where a refit with it has changed the predictor by `change`.
  Evidence of(const Vector& x, const Vector& change, Freedom freedom) const;

  // The same for the model with the variable at `position` in it.
  Evidence of(const Model& with, Index position) const;
  // The t test alone, for any further term of the predictor.
  double t_statistic(const Vector& term) const;

 private:
  struct TTest {
    double classical = 0, robust = 0, sandwich = 0;
    double free = 0, units = 1;  // How many units the model leaves free, and of how many.
  };

  // The controls and the model's variables.
  struct Regressors {
    Matrix columns;
    Cholesky factor;   // Of their whitened products.
    Vector variances;  // Of slope times residual, as they predict it, with mean 1.
  };

  Evidence of_step(const MatrixView& x) const;
  Matrix within(Matrix columns) const;
  Matrix whitened(Matrix columns) const;
  const Regressors& regressors() const;
  Indices informative(const Eigen::ArrayXd& squares) const;
  TTest t_test(const Vector& change, const Dependence& pooling) const;
  Evidence of(const Vector& x, const Vector& change, Freedom freedom,
              const Dependence& pooling) const;
  Vector unpredicted(const Vector& x) const;

  Problem problem_;
  const Model& model_;
  TestOptions options_;
  Linearization near_;
  Vector residual_;  // Weighed, and orthogonal to the Jacobian.
  // Prepared on first use.
  mutable std::optional<Regressors> regressors_;
  mutable std::unique_ptr<EntryTest> unwhitened_;
};

// The evidence for a model's variable, from the fit without it.
Evidence evidence_for(const Problem& problem, const Model& model, Index position,
                      const TestOptions& options);

// The statistic of each variable, given the others, by ascending column.
Vector test_statistics(const Fit& fit, const TestOptions& options);

}  // namespace singleindex
