#pragma once

#include "singleindex/model/model.hpp"

// How far a link is followed beyond the rows that it was fitted to.

namespace singleindex {

// The link, continued along its tangent where the index leaves its observed range.
Link with_tangent_ends(Link link, const Vector& z);

// The link, held constant at each end: `margin` beyond the data, or much further out if the outer
// rows support its last slope. `eta` is the predictor that it is part of.
Link with_held_ends(Link link, const Problem& problem, const Vector& z, const Vector& eta,
                    double margin);

// The last link, held at each end from where it passes the family's bound on the predictor. Rows
// there all have one label, so nothing else stops a polynomial from reaching log-odds of hundreds.
Link cap_predictor(const Problem& problem, const Model& model);

}  // namespace singleindex
