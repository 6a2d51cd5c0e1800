#pragma once

#include "singleindex/model/link.hpp"
#include "singleindex/model/problem.hpp"
#include "singleindex/pass/source.hpp"
#include "singleindex/penalized/penalty.hpp"

namespace singleindex {

struct PathOptions {
  PenaltyFamily penalty;
  Vector alphas;          // Descending.
  bool relative = false;  // Whether they are shares of the level at which the first column enters.
  double tolerance = 1e-8;
  Index degree = 1;  // The link's highest.
};

// The solution at one level: eta = controls * control_coefs + link(sum coefs * (x - centers)).
struct PathPoint {
  double alpha;
  Indices columns;
  Vector coefs;  // In the columns' own units.
  Vector centers;
  Link link;
  Vector control_coefs;
  Vector effects;  // Of the absorbed levels, which add to eta.
  bool converged;
};

// Minimises deviance / 2n + penalty along the levels, each from the solution before it.
//
// With squared loss and degree 1 this is the SCAD, MCP or lasso path. Otherwise each level
// alternates between that solver, on the model's linearisation, and refitting the link. The path
// ends early at the first point for which `is_enough`, if given, returns true.
std::vector<PathPoint> penalized_path(const BlockSource& source, Problem problem,
                                      const PathOptions& options,
                                      const std::function<bool(const PathPoint&)>& is_enough = {});

}  // namespace singleindex
