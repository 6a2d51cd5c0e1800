#pragma once

#include "singleindex/base/types.hpp"

namespace singleindex {

// The cubic B-splines on ascending knots, whose ends are the boundary. They number knots + 2.
class CubicSplines {
 public:
  explicit CubicSplines(const Vector& knots);

  // The four that are not zero at u: the position of the first, and a derivative of each.
  std::pair<Index, Eigen::Vector4d> at(double u, int derivative) const {
    Index piece = 0;
    for (Index k = 1; k + 1 < knots_.size(); ++k) piece += u >= knots_[k];
    const Eigen::Matrix4d& c = pieces_[piece];
    const double t = u - knots_[piece];
    if (derivative == 0) return {piece, c.col(0) + t * (c.col(1) + t * (c.col(2) + t * c.col(3)))};
    if (derivative == 1) return {piece, c.col(1) + t * (2 * c.col(2) + 3 * t * c.col(3))};
    return {piece, 2 * c.col(2) + 6 * t * c.col(3)};
  }

 private:
  Vector knots_;
  // For each interval, the four splines as polynomials in the distance from its left end.
  std::vector<Eigen::Matrix4d> pieces_;
};

}  // namespace singleindex
