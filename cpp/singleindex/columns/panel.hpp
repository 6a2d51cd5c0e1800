#pragma once

#include <cmath>
#include <cstdint>
#include <map>
#include <mutex>
#include <typeindex>

#include "singleindex/columns/columns.hpp"
#include "singleindex/columns/standardize.hpp"

// Passes rank columns from a compact copy; double precision then decides among the leaders.
namespace singleindex {

// A function of a column's four codes, as base + unit * one byte of `entries` for each.
struct CallTable {
  float base, unit;
  std::uint32_t entries;
};

// What the first reading of a run of columns has shown.
struct Measures {
  std::vector<Scaling> scalings;
  Vector norms;      // Of the standardised columns without weights, or bounds on those.
  Vector roughness;  // As the rows' Dependence measures it.
  Vector within;     // The share of variance that fixed effects leave.
  std::vector<CallTable> lines, bends;  // Of calls.

  // One over the variance of x² outside 1 and x. It is zero for a binary column.
  Eigen::ArrayXd per_bend_variance() const;
};

// What panels are multiplied by. Each kind of panel rounds them in its own way, on first use.
class Vectors {
 public:
  // `precise` ones keep about 15 bits in every kind.
  Vectors(Matrix exact, const Columns& owner, bool is_precise = false)
      : values(std::move(exact)), columns(owner), precise(is_precise) {}

  template <class Form>
  const Form& as() const {
    const std::lock_guard<std::mutex> lock(mutex_);
    std::shared_ptr<const void>& form = forms_[typeid(Form)];
    if (!form) form = std::make_shared<Form>(*this);
    return *static_cast<const Form*>(form.get());
  }

  const Matrix values;
  const Columns& columns;
  const bool precise;

 private:
  mutable std::mutex mutex_;
  mutable std::map<std::type_index, std::shared_ptr<const void>> forms_;
};

// Calls use(row, byte), and returns the value of one unit. Carrying each error on keeps the equal
// values of a discrete vector from erring alike. The sizes of the bytes sum to under 2^31.
template <class Use>
double round_to_bytes(const VectorView& values, Use use) {
  const double unit = std::max(values.lpNorm<Eigen::Infinity>() / 126, values.lpNorm<1>() / 2e9);
  double carried = 0;
  for (Index i = 0; i < values.size() && unit > 0; ++i) {
    const double wanted = values[i] / unit + carried, rounded = std::nearbyint(wanted);
    use(i, static_cast<std::int8_t>(rounded));
    carried = wanted - rounded;
  }
  return unit;
}

// Bins of this width in standard deviations, half on each side of the mean. The outer two are open.
inline constexpr int kBins = 10;
inline constexpr double kBinWidth = 0.4;
inline constexpr Index kSketchWords = 4;

// A run of standardised columns x. Products have a row for each column, and a column for each
// vector v.
class Panel {
 public:
  explicit Panel(const Measures& measures) : known(measures) {}
  virtual ~Panel() = default;

  Index cols() const { return length(known.scalings); }

  virtual Matrix products(const Vectors& v, Outliers outliers = Outliers::kWinsorized) const = 0;
  // Bounds on the errors of those.
  virtual Matrix errors(const Vectors& v) const = 0;
  // The share of a column's square that a difference of squared products still resolves.
  virtual double resolution() const = 0;

  // Of x², winsorised; and what its outliers would add to that, as measured.
  virtual Matrix square_products(const Vectors& v) const = 0;
  virtual Matrix outlier_squares(const Vectors& v) const = 0;
  // Of x² less its regression on x. `linear` holds the products of x.
  virtual Matrix bend_products(const Vectors& v, const MatrixView& linear) const;

  // The sum of squares between bins, of a weighted residual. `usual` weights are the block's own.
  virtual Vector between_bins(const Vectors& residual, const Vectors& weights,
                              bool usual) const = 0;
  // Writes the words of a sketch, in which close columns agree. Returns whether it has one.
  virtual bool sketch(Eigen::Ref<Matrix> /*words*/) const { return false; }

  const Measures& known;
};

// The cells that winsorising changed, for panels that list them.
class OutlierList {
 public:
  void add(Index column, Index row, double value, const Scaling& scaling);
  // Adds the products of the changes in x, or in x².
  void add_products(const Vectors& v, int power, Matrix& out) const;

 private:
  struct Cell {
    Index column, row;
    double measured, winsorized;
  };
  std::vector<Cell> cells_;
};

}  // namespace singleindex
