#pragma once

#include "singleindex/base/context.hpp"
#include "singleindex/fit/link.hpp"
#include "singleindex/fit/loss.hpp"

namespace singleindex {

// What is being fitted. A continuous response and the controls are standardised.
struct Problem {
  Problem(Vector y, Vector row_weights, Matrix linear_terms, Loss row_loss, double criterion_rows,
          Context how = Context());

  Vector response;
  Vector weights;  // Mean 1.
  Matrix controls;
  Loss loss;
  double effective_rows;  // The n of the criteria.
  Context context;
  // Iterations stop when they would gain less than this, in units of chi-squared.
  double tolerance = 1e-9;

  Index rows() const { return response.size(); }
  // -2 log-likelihood, up to a constant.
  double misfit(double deviance) const;
  // The deviance that one unit of chi-squared is worth, near a fit with this deviance.
  double dispersion(double deviance) const;
};

// The family that a link is fitted in.
struct Shape {
  Index degree = 1;
  Tails tails = Tails::kQuick;
  // The paper's (2.13) uses h_k(z) itself, and only for the degrees listed here. Empty: all
  // degrees, on a convenient scale.
  Indices only_degrees = {};
};

// A link and control coefficients, fitted for a given index.
struct LinkFit {
  Shape shape;
  Link link;
  Vector control_coefs;
  Vector z;
  Vector eta;
  double deviance = 0;
};

// Lets fit_link lower the shape's degree, as far as `lowest`, when a degree gains less than
// `price`.
struct DegreeChoice {
  Index lowest;
  double price;
};

// Minimises the deviance by reweighted least squares, starting from the predictor `eta`.
LinkFit fit_link(const Problem& problem, Vector z, Shape shape, const Vector& eta,
                 const DegreeChoice* choice = nullptr);

// The fit with no index: a constant and the controls.
LinkFit fit_constant(const Problem& problem);

// Writes the controls, then the link's terms.
void link_design(const Problem& problem, const LinkFit& fit, Eigen::Ref<Matrix> out);

// A curved logistic link, held at each end from where its odds pass what so many rows can attest.
// Rows there all have one label, so nothing stops a polynomial from reaching log-odds of hundreds.
// Any other link is returned as it is.
Link short_of_certainty(const Problem& problem, const LinkFit& fit);

// The deviance when each row is predicted by the link fitted without it.
double left_out_deviance(const Problem& problem, const LinkFit& fit);

}  // namespace singleindex
