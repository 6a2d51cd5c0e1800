#pragma once

#include "singleindex/columns/variable.hpp"
#include "singleindex/model/link.hpp"
#include "singleindex/model/problem.hpp"

namespace singleindex {

// The space that a link is fitted in.
struct Shape {
  Index degree = 1;
  Tails tails = Tails::kQuick;
  // The paper's (2.13) uses h_k(z) itself, and only for the degrees listed here. Empty: all
  // degrees, on a convenient scale.
  Indices only_degrees = {};
  bool spline = false;  // With `degree` degrees of freedom.

  bool straight() const { return degree <= 1 && tails != Tails::kFenced; }
  bool operator==(const Shape& other) const {
    return degree == other.degree && tails == other.tails && spline == other.spline;
  }
};

// One link of one index: g(z), with z = X theta and |theta| = 1.
struct Term {
  // For an index that is given, and not fitted.
  Term(Vector index, Shape link_shape);
  // `direction` has any length. Without variables the link is a constant.
  Term(Variables members, const Vector& direction, const Shape& link_shape, Index rows);

  // The same index, with a link that is still to be fitted.
  Term with_shape(const Shape& link_shape) const {
    return {variables, theta, link_shape, z.size()};
  }

  Index size() const { return length(variables); }
  Index width() const { return theta.size(); }
  Indices columns() const;
  // The link's basis at the rows, or a derivative of it.
  void basis(int derivative, Eigen::Ref<Matrix> out) const;
  // g'(z). Without variables it is 1, as a first one would enter linearly.
  Vector slope() const;

  Variables variables;
  Vector theta;
  Shape shape;
  Link link;
  Vector z;
};

// Lets a fit lower the last link's degree, as far as `lowest`, when a degree gains less than
// `penalty`.
struct DegreeChoice {
  Index lowest;
  double penalty;
};

// Why an iteration ended.
enum class Stop { kConverged, kIterationLimit, kLineSearchFailed };

struct Linearization;

// eta = controls * control_coefs + the fixed effects + the sum of the terms. The links and the
// controls' coefficients are always the best for the current indices. Steps of a search change the
// last term.
struct Model {
  // Fits the links and the controls by reweighted least squares, from the predictor `start`.
  static Model fit(const Problem& problem, std::vector<Term> terms, const Vector& start,
                   const DegreeChoice* choice = nullptr);
  // A constant and the controls.
  static Model constant(const Problem& problem);

  // Several links always have a prior. Without one they can grow without bound, by cancelling each
  // other or by swinging between the values of a discrete variable.
  double prior_precision(const Problem& problem) const {
    return terms.size() > 1 ? kPriorPrecision : problem.family->prior_precision();
  }

  // The same model with another last term.
  Model with(const Problem& problem, Term replacement, const DegreeChoice* choice = nullptr) const;
  // `theta` ends with the new variable's coefficients.
  Model add(const Problem& problem, const Variable& variable, const Vector& theta,
            const Shape& shape, const DegreeChoice* choice = nullptr) const;
  // Correlated variables take over the dropped one's part of the index.
  Model drop(const Problem& problem, Index position, const Shape& shape,
             const DegreeChoice* choice = nullptr) const;
  // Gauss-Newton on the indices, with the links refitted at every trial point.
  Model refit(const Problem& problem, int max_steps) const;
  Linearization linearize(const Problem& problem) const;

  const Term& last() const { return terms.back(); }
  // The same model with term t moved to the end.
  Model with_last(Index t) const;
  // Those of all the terms, once each, by ascending column.
  Variables variables() const;
  Indices columns() const;
  // The sum of the terms.
  Vector curves() const;
  // The part of eta that the controls and the fixed effects make.
  Vector controls_part(const Problem& problem) const;

  // The coefficients that eta is linear in: the controls', then each link's.
  Vector linear_coefs() const;
  Index linear_size() const;
  // Writes the columns that they multiply.
  void design(const Problem& problem, Eigen::Ref<Matrix> out) const;

  std::vector<Term> terms;
  Vector control_coefs;
  Vector eta;
  double deviance = 0;  // With the family's prior.
  double misfit = 0;    // -2 log-likelihood up to a constant: what fits minimise.
  Stop stop = Stop::kConverged;
  Vector effects = {};  // Of the absorbed levels.
};

// The direction of the variables' linear fit, by one step of least squares from `eta`.
Vector linear_direction(const Problem& problem, const Variables& variables, const Vector& eta);

}  // namespace singleindex
