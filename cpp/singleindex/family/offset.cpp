// A family whose predictor has a known part.

#include "singleindex/family/family.hpp"

namespace singleindex {
namespace {

class Offset final : public Family {
 public:
  Offset(SharedFamily inner, Vector offset)
      : Family({inner->traits().additive ? Vector(inner->response() - offset) : inner->response(),
                inner->weights()}),
        inner_(std::move(inner)),
        offset_(std::move(offset)) {}

  Traits traits() const override { return inner_->traits(); }
  Vector deviance(const Vector& eta) const override { return inner_->deviance(eta + offset_); }
  Derivatives derivatives(const Vector& eta) const override {
    return inner_->derivatives(eta + offset_);
  }
  Vector mean(const Vector& eta, int derivative) const override {
    return inner_->mean(eta + offset_, derivative);
  }
  Matrix coupling(const Vector& eta, const MatrixView& columns) const override {
    return inner_->coupling(eta + offset_, columns);
  }
  SharedFamily scoring() const override { return with_offset(inner_->scoring(), offset_); }
  SearchResponse for_search(const Vector& eta) const override {
    SearchResponse own = inner_->for_search(eta + offset_);
    // Labels cannot be taken net of an offset, but their scores are.
    if (own.values != inner_->response()) return own;
    return {derivatives(eta).score, false};
  }
  double start() const override { return inner_->start() - weights().dot(offset_) / rows(); }
  double misfit(double total) const override { return inner_->misfit(total); }
  double dispersion(double total) const override { return inner_->dispersion(total); }
  Vector score_variance(const Vector& eta, Index parameters) const override {
    return inner_->score_variance(eta + offset_, parameters);
  }
  bool quadratic() const override { return inner_->quadratic(); }
  double prior_precision() const override { return inner_->prior_precision(); }

 private:
  SharedFamily inner_;
  Vector offset_;
};

}  // namespace

SharedFamily with_offset(SharedFamily family, Vector offset) {
  require(offset.size() == family->rows(), "there must be one offset for each response");
  return std::make_shared<Offset>(std::move(family), std::move(offset));
}

}  // namespace singleindex
