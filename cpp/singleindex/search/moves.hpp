#pragma once

#include "singleindex/model/linearization.hpp"
#include "singleindex/pass/pool.hpp"

// Which column to try next in an index, and with what coefficients.

namespace singleindex {

// Queries for the best columns to add to a model: given its link, and whatever its link.
TangentQuery tangent_query(const Linearization& near, Outliers outliers, Index keep);
QuadraticQuery quadratic_query(const Model& model, const WorkingProblem& working, Index keep);

// Appends the first `count` leaders that are outside `support`.
void append_leaders(const std::vector<Candidate>& leaders, const Indices& support, Index count,
                    Indices& out);

// Whether the columns are so few that all of them make a shortlist, with no pass.
bool is_narrow(const Source& source);
// Not the categories, which passes skip too.
Indices other_columns(const Source& source, const Indices& support);

struct Move {
  Variable variable;
  double gain;   // The expected fall in deviance; a category's, as worth on one degree of freedom.
  Vector theta;  // The model's coefficients, then the new variable's.
};

// The best moves by the tangent score (u'r)² / |u outside the Jacobian|², u = g'(z) x. This is one
// Gauss-Newton step: sharp when the link is about right. Candidates ascend.
std::vector<Move> tangent_moves(const Problem& problem, const Model& model,
                                const Linearization& near, const Variables& candidates,
                                Index count);

}  // namespace singleindex
