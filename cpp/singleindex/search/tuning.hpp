#pragma once

#include <array>

#include "singleindex/base/types.hpp"

// Every tuning constant of the search. `scripts/bench ablation` shows what each part is worth.

namespace singleindex::tuning {

// ---- The entry test

// The mean check guards against the few columns that move only the spread, not against all d. So
// it is the 0.5% point of chi-squared.
inline constexpr double kMeanCheck = 7.88;
// Each further degree of a link gets this share of the level that the degree before it had, so
// curves add a third to the false selections of lines.
inline constexpr double kDegreeShare = 0.25;
// The same for the test on clusters that are not whitened, beside the one on those that are.
inline constexpr double kUnwhitenedShare = 0.25;
// So many columns show which rows lie far out, as those of a small population do.
inline constexpr Index kSampledColumns = 64;
// Past this ratio of robust to classical variance, the criterion cannot vouch for a set.
inline constexpr double kUnequalNoise = 1.25;
// No row counts as less noisy than this share of the average, so a few cannot take over.
inline constexpr double kLeastSpread = 0.5;
// The permutation distribution is computed on this many distinct values a side, which keep over
// 99% of a normal sample's variance.
inline constexpr Index kPermutationLevels = 32;

// ---- Stepwise search

// In units of chi-squared. Sets differ by whole penalties, so their fits can be rough.
inline constexpr double kTolerance = 0.1;
// Gauss-Newton steps after a move. It starts near the optimum, and rarely needs half as many.
inline constexpr int kSteps = 10;
// Enough to follow sin 2z or cos 3x. The link that is reported is chosen afterwards.
inline constexpr Index kHighestDegree = 7;
// Leaders taken from each list of a pass: enough for several steps before the next.
inline constexpr Index kShortlist = 24;
// Moves that are refitted. A score is only a first-order guess at the gain.
inline constexpr Index kMoves = 2;
// A first-order statistic is trusted within this factor. A verdict inside it is checked properly.
inline constexpr double kDoubt = 2;

// ---- When to look for a hidden link

// Past this share of variance, or a gain of this many penalties, the link is known well enough for
// the tangent score to show whatever is missing.
inline constexpr double kDecisiveShare = 0.5;
inline constexpr double kDecisiveGain = 25;
// The work of a proposer is the rows times the sets that it follows at once. This bounds the sum at
// about a second, though the wide beam is always affordable.
inline constexpr double kWorkBudget = 3e6;

// ---- Proposers

// The narrow, wide and widest beams. Each costs several times all that came before it.
inline constexpr Index kNarrowBeam = 6, kWideBeam = 24, kWidestBeam = 128;
// The columns that a wide beam starts from. Its leading sets add others by a pass at each level.
inline constexpr Index kWorkingSet = 256;
// As many sets lead as make so many multiplications in that pass.
inline constexpr double kPassBudget = 4e8;
// A half-found index shows only the low terms of its link, and those faintly. So a further index
// starts with a cubic link, as the beams do.
inline constexpr Index kBeamDegree = 3;
// For the same reason a beam looks this much further past the criterion's minimum.
inline constexpr Index kBeamPatience = 2;
// Ranks flatten the tails where an even link shows most, so beams run on y, with this
// share of each tail winsorised.
inline constexpr double kWinsorizedShare = 0.025;
// The 5% point of Jarque and Bera's statistic.
inline constexpr double kNormalShape = 6;
// Columns correlated at 0.97 disagree in 10 of a sketch's 128 bits, give or take 3.
inline constexpr int kNearCopyBits = 16;
// The candidates that a cheap scan hands on, and the leaders that must stand out for a pursuit.
inline constexpr Index kLeaders = 8;
// A pursuit fits so many columns for each that shows a signal, since others hide behind those.
inline constexpr Index kPursued = 2;

// ---- Several indices

// The links of two indices that are correlated above this would cancel.
inline constexpr double kSameDirection = 0.95;
// More could not be read.
inline constexpr Index kMostIndices = 12;
// Residuals with this share of the deviance are the links' own approximation.
inline constexpr double kNothingLeft = 1e-4;
// Gauss-Newton steps after a variable or an index leaves. The rest hardly has to move.
inline constexpr int kShortRefit = 3;
// A start leaves out variables with under this share of the largest loading. They can join later.
inline constexpr double kLeastLoading = 0.3;
// In standard deviations.
inline constexpr double kFarCell = 3;

}  // namespace singleindex::tuning
