#include "record.hpp"
#include "singleindex/pass/query.hpp"

namespace singleindex::bindings {
namespace {

template <class Kind, class... More>
void bind_query(py::module_& module, const char* name, More... more) {
  bind_record<Kind>(module, name, more..., Field{"keep", &Wanted::keep},
                    Field{"every_column", &Wanted::every_column}, Field{"least", &Wanted::least});
}

}  // namespace

void bind_queries(py::module_& module) {
  bind_record<WhitenedVariance>(module, "WhitenedVariance", Field{"base", &WhitenedVariance::base},
                                Field{"slope", &WhitenedVariance::slope},
                                Field{"resolution", &WhitenedVariance::resolution});
  bind_query<ProductQuery>(module, "ProductQuery", Field{"vectors", &ProductQuery::vectors},
                           Field{"variance", &ProductQuery::variance});
  bind_query<TangentQuery>(module, "TangentQuery", Field{"scores", &TangentQuery::scores},
                           Field{"squared_slopes", &TangentQuery::squared_slopes},
                           Field{"projections", &TangentQuery::projections},
                           Field{"variance", &TangentQuery::variance},
                           Field{"as_measured", &TangentQuery::as_measured});
  bind_query<QuadraticQuery>(module, "QuadraticQuery",
                             Field{"residuals", &QuadraticQuery::residuals},
                             Field{"residuals_by_index", &QuadraticQuery::residuals_by_index},
                             Field{"variance", &QuadraticQuery::variance});
  bind_query<ParabolaQuery>(module, "ParabolaQuery", Field{"scores", &ParabolaQuery::scores},
                            Field{"projections", &ParabolaQuery::projections});
  bind_query<BinQuery>(module, "BinQuery", Field{"residual", &BinQuery::residual},
                       Field{"weights", &BinQuery::weights});
  bind_query<SketchQuery>(module, "SketchQuery", Field{"vector", &SketchQuery::vector});
  bind_query<LeverageQuery>(module, "LeverageQuery");
  bind_query<TensorQuery>(module, "TensorQuery", Field{"response", &TensorQuery::response},
                          Field{"selected", &TensorQuery::selected},
                          Field{"degree", &TensorQuery::degree});
  bind_record<Candidate>(module, "Candidate", Field{"column", &Candidate::column},
                         Field{"score", &Candidate::score});
  bind_record<Ranking>(module, "Ranking", Field{"leaders", &Ranking::leaders},
                       Field{"scores", &Ranking::scores});
}

}  // namespace singleindex::bindings
