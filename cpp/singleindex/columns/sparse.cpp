#include "singleindex/columns/sparse.hpp"

#include <cmath>

namespace singleindex {
namespace {

// Rows of four vectors at a time, which one instruction multiplies.
struct Quads {
  explicit Quads(const Vectors& v)
      : sums(v.values.colwise().sum()), norms(v.values.colwise().norm()) {
    for (Index first = 0; first < v.values.cols(); first += 4) {
      const Index count = std::min<Index>(4, v.values.cols() - first);
      groups.push_back(Eigen::Matrix4Xd::Zero(4, v.values.rows()));
      groups.back().topRows(count) = v.values.middleCols(first, count).transpose();
    }
  }

  std::vector<Eigen::Matrix4Xd> groups;
  Eigen::RowVectorXd sums, norms;
};

class SparsePanel final : public Panel {
 public:
  SparsePanel(const Measures& measures, std::vector<Entry> entries, Indices starts)
      : Panel(measures), entries_(std::move(entries)), starts_(std::move(starts)), zeros_(cols()) {
    for (Index j = 0; j < cols(); ++j) {
      const Scaling& scaling = known.scalings[j];
      zeros_[j] = scaling.of(0);
      for (Index k = starts_[j]; k < starts_[j + 1]; ++k) {
        outliers_.add(j, entries_[k].row, entries_[k].value, scaling);
        entries_[k].value = scaling.of(entries_[k].value);
      }
    }
  }

  Matrix products(const Vectors& v, Outliers outliers) const override {
    Matrix out = multiply(v, [](double x) { return x; });
    if (outliers == Outliers::kAsMeasured) outliers_.add_products(v, 1, out);
    return out;
  }

  Matrix errors(const Vectors& v) const override {
    return kExactFit * known.norms.lazyProduct(v.as<Quads>().norms);
  }

  double resolution() const override { return 1e-8; }
  Matrix square_products(const Vectors& v) const override { return multiply(v, square); }

  Matrix outlier_squares(const Vectors& v) const override {
    Matrix out = Matrix::Zero(cols(), v.values.cols());
    outliers_.add_products(v, 2, out);
    return out;
  }

  Vector between_bins(const Vectors& residual, const Vectors& weights, bool) const override {
    const Eigen::Vector2d totals(residual.as<Quads>().sums[0], weights.as<Quads>().sums[0]);
    const auto bin = [](double x) {
      return static_cast<int>(std::clamp(x * (1 / kBinWidth) + kBins / 2, 0.0, kBins - 1.0));
    };
    Vector out(cols());
    for (Index j = 0; j < cols(); ++j) {
      Eigen::Matrix<double, 2, kBins> sums = decltype(sums)::Zero();
      for (Index k = starts_[j]; k < starts_[j + 1]; ++k) {
        const auto [row, x] = entries_[k];
        sums.col(bin(x)) += Eigen::Vector2d(residual.values(row), weights.values(row));
      }
      sums.col(bin(zeros_[j])) += (totals - sums.rowwise().sum()).eval();
      const auto sizes = sums.row(1).array();
      out[j] = known.scalings[j].constant()
                   ? 0
                   : (sizes > 0).select(sums.row(0).array().square() / sizes, 0).sum();
    }
    return out;
  }

 private:
  template <class Function>
  Matrix multiply(const Vectors& v, Function function) const {
    const auto& vectors = v.as<Quads>();
    Matrix out(cols(), v.values.cols());
    for (Index first = 0; first < out.cols(); first += 4) {
      const Eigen::Matrix4Xd& group = vectors.groups[first / 4];
      for (Index j = 0; j < cols(); ++j) {
        const double zero = function(zeros_[j]);
        Eigen::Vector4d sums = Eigen::Vector4d::Zero();
        for (Index k = starts_[j]; k < starts_[j + 1]; ++k) {
          sums += (function(entries_[k].value) - zero) * group.col(entries_[k].row);
        }
        for (Index q = first; q < std::min(first + 4, out.cols()); ++q) {
          out(j, q) = sums[q - first] + zero * vectors.sums[q];
        }
      }
    }
    return out;
  }

  std::vector<Entry> entries_;  // Standardised, as are the zeros.
  Indices starts_;
  Vector zeros_;
  OutlierList outliers_;
};

template <class I>
class SparseColumns final : public Columns {
 public:
  SparseColumns(const double* values, const I* row_of, const I* starts, Index stored_rows,
                Index cols, const Indices& rows)
      : Columns(length(rows), cols),
        values_(values),
        row_of_(row_of),
        starts_(starts),
        position_(stored_rows, -1) {
    require_ascending(rows, stored_rows);
    for (Index i = 0; i < length(rows); ++i) position_[rows[i]] = i;
  }

  void read(const Indices& columns, Eigen::Ref<Matrix> out) const override {
    for (Index j = 0; j < length(columns); ++j) {
      std::fill_n(out.col(j).data(), rows(), 0.0);
      for (I k = starts_[columns[j]]; k < starts_[columns[j] + 1]; ++k) {
        const Index i = position_.at(row_of_[k]);
        if (i >= 0) out(i, j) += values_[k];
      }
    }
  }

  bool compact() const override { return true; }

  bool append_nonzeros(Index column, std::vector<Entry>& out) const override {
    const Index first = length(out);
    bool ascends = true;
    for (I k = starts_[column]; k < starts_[column + 1]; ++k) {
      const Index i = position_.at(row_of_[k]);
      if (i < 0) continue;
      ascends = ascends && (length(out) == first || out.back().row < i);
      out.push_back({i, values_[k]});
    }
    if (ascends) return true;
    std::stable_sort(out.begin() + first, out.end(),
                     [](const Entry& a, const Entry& b) { return a.row < b.row; });
    Index last = first;
    for (Index k = first + 1; k < length(out); ++k) {
      if (out[k].row == out[last].row) {
        out[last].value += out[k].value;
      } else {
        out[++last] = out[k];
      }
    }
    out.resize(last + 1);
    return true;
  }

 private:
  const double* values_;
  const I* row_of_;
  const I* starts_;
  Indices position_;
};

}  // namespace

std::unique_ptr<Panel> sparse_panel(const Measures& known, std::vector<Entry> entries,
                                    Indices starts) {
  return std::make_unique<SparsePanel>(known, std::move(entries), std::move(starts));
}

template <class I>
std::shared_ptr<Columns> sparse_columns(const double* values, const I* row_of, const I* starts,
                                        Index stored_rows, Index cols, Indices rows) {
  return std::make_shared<SparseColumns<I>>(values, row_of, starts, stored_rows, cols, rows);
}

using View = std::shared_ptr<Columns>;
using std::int32_t, std::int64_t;
template View sparse_columns(const double*, const int32_t*, const int32_t*, Index, Index, Indices);
template View sparse_columns(const double*, const int64_t*, const int64_t*, Index, Index, Indices);

}  // namespace singleindex
