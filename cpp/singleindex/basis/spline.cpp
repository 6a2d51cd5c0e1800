#include "singleindex/basis/spline.hpp"

namespace singleindex {

// The Cox-de Boor recursion, on polynomials.
CubicSplines::CubicSplines(const Vector& knots) : knots_(knots) {
  const Index last = knots.size() - 1;
  require(last >= 1 && (knots.tail(last) - knots.head(last)).minCoeff() > 0, "knots must ascend");
  for (Index piece = 0; piece < last; ++piece) {
    const auto knot = [&](Index k) {
      return knots[std::clamp<Index>(piece + k, 0, last)] - knots[piece];
    };
    Eigen::Matrix4d splines = Eigen::Matrix4d::Zero();
    splines(0, 0) = 1;
    for (Index degree = 1; degree <= 3; ++degree) {
      Eigen::Matrix4d next = Eigen::Matrix4d::Zero();
      for (Index k = 0; k < degree; ++k) {
        const double left = knot(k + 1 - degree), right = knot(k + 1);
        Eigen::RowVector4d rising = -left * splines.row(k);
        rising.tail(3) += splines.row(k).head(3);
        rising /= right - left;
        next.row(k) += splines.row(k) - rising;
        next.row(k + 1) += rising;
      }
      splines = next;
    }
    pieces_.push_back(splines);
  }
}

}  // namespace singleindex
