#pragma once

#include "singleindex/fit/index_fit.hpp"
#include "singleindex/pass/pool.hpp"

// Which column to try next in an index, and with what coefficients.

namespace singleindex {

// The three vectors of Score::kExplore for one model.
Matrix explore_vectors(const IndexFit& fit, const Linearization& near);

// The columns outside `support` that lead either of a model's two lists, ascending.
Indices shortlist(const Ranking& ranking, Index model, const Indices& support, Index each);

// One pass for one model, with its Jacobian projected out. A narrow matrix needs no pass.
Indices scan_for_additions(const Source& source, const Indices& support, const IndexFit& fit,
                           const Linearization& near);

// All columns outside `support`, if they are so few that ranking them is not worth a pass.
bool is_narrow(const Source& source);
Indices other_columns(const Source& source, const Indices& support);

struct Move {
  Index column;
  double gain;   // The expected fall in deviance.
  Vector theta;  // The model's coefficients, then the new column's.
};

// The best moves by the tangent score (u'r)² / |u outside the Jacobian|², u = g'(z) x. This is one
// Gauss-Newton step: sharp when the link is about right.
std::vector<Move> tangent_moves(const IndexFit& fit, const Linearization& near,
                                const ColumnPool& pool, const Indices& candidates, Index count);

// The best moves by turning z towards x and fitting a new cubic link, which Hermite's addition
// formula gives in closed form. This finds columns while the link is still poorly known.
std::vector<Move> turning_moves(const Problem& problem, const IndexFit& fit,
                                const Linearization& near, const ColumnPool& pool,
                                const Indices& candidates, Index count);

}  // namespace singleindex
