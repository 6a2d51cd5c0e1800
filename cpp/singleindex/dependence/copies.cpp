#include "singleindex/dependence/copies.hpp"

#include <cmath>
#include <cstdint>
#include <cstring>
#include <numeric>
#include <utility>

#include "singleindex/base/quantile.hpp"

namespace singleindex {
namespace {

// Candidate pairs are rows that are equal in one of this many runs of columns.
constexpr Index kRuns = 8;
// Copies differ in a copied column at most this often.
constexpr double kDisagreement = 0.1;
// The chance of so much agreement in y among independent rows must be under this.
constexpr double kChance = 0.01;
// A join repeats at least this share of the rows. Fewer near copies are coincidences.
constexpr double kJoinedShare = 0.1;
// Fewer sets of equal rows are the cells of a design, not subjects.
constexpr Index kFewestSets = 8;
// A polynomial in one variable makes up to three columns with the same ties, and a join more.
constexpr Index kFewestKeys = 4;

using Hashes = std::vector<std::uint64_t>;
constexpr std::uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;

void mix(Hashes& hashes, const VectorView& column) {
  for (Index i = 0; i < column.size(); ++i) {
    const double value = column[i] + 0.0;  // Gives -0.0 the bits of 0.0.
    std::uint64_t bits;
    std::memcpy(&bits, &value, sizeof bits);
    bits = (hashes[i] ^ bits ^ (bits >> 32)) * kGoldenRatio;
    hashes[i] = bits ^ (bits >> 29);
  }
}

// The rows in sets of equal hash.
struct Partition {
  explicit Partition(const Hashes& hashes) : labels(hashes.size()) {
    std::size_t mask = 1;
    while (mask < 2 * hashes.size()) mask = 2 * mask + 1;
    std::vector<std::int32_t> slots(mask + 1, -1);
    for (Index i = 0; i < length(hashes); ++i) {
      std::size_t at = (hashes[i] >> 20) & mask;
      while (slots[at] >= 0 && hashes[first[slots[at]]] != hashes[i]) at = (at + 1) & mask;
      if (slots[at] < 0) {
        slots[at] = static_cast<std::int32_t>(first.size());
        first.push_back(i);
        sizes.push_back(0);
      }
      ++sizes[labels[i] = slots[at]];
    }
  }

  Index count() const { return length(first); }
  Index size_at(Index row) const { return sizes[labels[row]]; }

  Indices labels, first, sizes;
};

class Finder {
 public:
  Finder(const MatrixView& x, const Vector& y)
      : rows_(y.size()),
        last_(x.cols()),
        table_(rows_, last_ + 1),
        counts_(rows_, last_ + 1),
        logs_(rows_ + 1) {
    table_ << x, y;
    logs_ = Eigen::ArrayXd::LinSpaced(rows_ + 1, 0, rows_).max(1).log();
    for (Index j = 0; j <= last_; ++j) {
      const Partition values = by({j});
      distinct_.push_back(values.count());
      entropies_.push_back(logs_[rows_]);
      for (const Index size : values.sizes) entropies_[j] -= logs_[size] * size / rows_;
      for (Index i = 0; i < rows_; ++i) counts_(i, j) = static_cast<int>(values.size_at(i));
      if (1 < values.count() && values.count() < rows_) tied_.push_back(j);
    }
  }

  std::optional<Copies> run() const {
    Indices all(last_);
    std::iota(all.begin(), all.end(), 0);
    Indices previous;
    for (const Indices& key : {copied_columns(true), copied_columns(false), all}) {
      if (key.empty() || key == std::exchange(previous, key)) continue;
      if (std::optional<Copies> found = judge(key)) return found;
    }
    return {};
  }

 private:
  Partition by(const Indices& columns) const {
    Hashes hashes(rows_);
    for (const Index j : columns) mix(hashes, table_.col(j));
    return Partition(hashes);
  }

  // One set that dwarfs the others, such as the rows that are all zero, is a kind and not a
  // subject.
  Partition subjects(const Indices& columns) const {
    const Partition sets = by(columns);
    Hashes hashes(rows_);
    for (Index i = 0; i < rows_; ++i) {
      const Index size = sets.size_at(i);
      const bool kind = size > kJoinedShare * rows_ && kJoinedShare * size * sets.count() > rows_;
      hashes[i] = (kind ? i : sets.first[sets.labels[i]]) * kGoldenRatio;
    }
    return Partition(hashes);
  }

  // The columns of X that are equal in the pairs of rows that agree more than chance allows. If
  // `by_response`, they must also agree in y, and not in a value that most rows have.
  Indices copied_columns(bool by_response) const {
    if (by_response && distinct_[last_] == rows_) return {};
    const Index count = length(tied_), runs = std::min(kRuns, count);
    Eigen::ArrayXd agreeing = Eigen::ArrayXd::Zero(last_ + 1);
    double pairs = 0;
    for (Index run = 0; run < runs; ++run) {
      // Enough columns to tell rows apart, yet leaving out some that copies might differ in.
      Indices columns;
      for (double entropy = 0; entropy < 2 * logs_[rows_] && 4 * length(columns) < 3 * count - 3;) {
        columns.push_back(tied_[(run * count / runs + length(columns)) % count]);
        entropy += entropies_[columns.back()];
      }
      if (by_response) columns.push_back(last_);
      const Partition sets = by(columns);
      Indices partners, rows;
      for (Index i = 0; i < rows_; ++i) {
        if (sets.first[sets.labels[i]] == i || (by_response && 2 * counts_(i, last_) > rows_))
          continue;
        rows.push_back(i);
        partners.push_back(sets.first[sets.labels[i]]);
      }
      Eigen::ArrayXd evidence = Eigen::ArrayXd::Zero(length(rows));
      const auto same = [&](Index k, Index j) {
        return table_(rows[k], j) == table_(partners[k], j);
      };
      for (const Index j : tied_) {
        for (Index k = 0; k < length(rows); ++k) {
          evidence[k] += same(k, j) * (logs_[rows_] - logs_[counts_(rows[k], j)]);
        }
      }
      for (Index k = 0; k < length(rows); ++k) {
        if (evidence[k] < 2 * logs_[rows_]) continue;
        ++pairs;
        for (const Index j : tied_) agreeing[j] += same(k, j);
      }
    }
    Indices key;
    for (Index j = 0; j < last_ && pairs > 0; ++j) {
      if (distinct_[j] == 1 || agreeing[j] >= (1 - kDisagreement) * pairs) key.push_back(j);
    }
    return key;
  }

  // Whether the rows that are equal in these columns are copies.
  std::optional<Copies> judge(Indices key) const {
    const Partition sets = subjects(key), equal = by(key);
    if (sets.count() == rows_ || equal.count() < kFewestSets) return {};
    // The rows of a kind say nothing of how often subjects repeat.
    Indices firsts;
    for (const Index i : sets.first) {
      if (sets.size_at(i) == equal.size_at(i)) firsts.push_back(i);
    }
    Vector surprisal = Vector::Zero(rows_);
    for (const Index j : key) {
      for (Index i = 0; i < rows_; ++i) surprisal[i] -= logs_[counts_(i, j) - sets.size_at(i) + 1];
    }
    // Copies are no rarer among the sets with rare values, and coincidences are.
    const double median = quantile(surprisal(firsts), 0.5);
    const auto is_rare = [&](Index i) { return surprisal[i] >= median; };
    double rare = 0, repeated = 0, rare_repeated = 0, later = 0, differing = 0;
    Index largest = 1;
    for (const Index i : firsts) {
      repeated += sets.size_at(i) > 1;
      if (!is_rare(i)) continue;
      ++rare;
      rare_repeated += sets.size_at(i) > 1;
      largest = std::max(largest, sets.size_at(i));
    }
    if (2 * rare_repeated * length(firsts) < repeated * rare) return {};
    for (Index i = 0; i < rows_; ++i) {
      const Index first = sets.first[sets.labels[i]];
      if (first == i || !is_rare(i)) continue;
      ++later;
      differing += table_(i, last_) != table_(first, last_);
    }

    const bool widespread = sets.count() <= (1 - kJoinedShare) * rows_;
    const double chance = counts_.col(last_).cast<double>().mean() / rows_;
    // X may well predict a label, but hardly the exact value of a measurement.
    const double allowed = (1 - chance) * std::max(kDisagreement, 0.5 - chance);
    if ((widespread || length(key) == last_) && differing <= allowed * later &&
        std::pow(chance, later - differing) < kChance) {
      key.push_back(last_);
      return Copies{split(subjects(key), largest), true};
    }
    // Columns with one value for each set were measured once for each.
    const auto identifies = [&](Index j) {
      return distinct_[j] >= (1 - kDisagreement) * sets.count();
    };
    if (!widespread || std::count_if(key.begin(), key.end(), identifies) < kFewestKeys) return {};
    return Copies{sets.labels, false};
  }

  // A set of common values that is larger than any of rare ones holds several subjects.
  static Indices split(const Partition& sets, Index largest) {
    Indices labels, seen(sets.count()), current(sets.count());
    Index next = 0;
    for (const Index set : sets.labels) {
      if (seen[set]++ % largest == 0) current[set] = next++;
      labels.push_back(current[set]);
    }
    return labels;
  }

  Index rows_, last_;  // The last column is y.
  Matrix table_;
  Eigen::MatrixXi counts_;  // How often each cell's value occurs in its column.
  Eigen::ArrayXd logs_;
  Indices distinct_, tied_;
  std::vector<double> entropies_;
};

}  // namespace

std::optional<Copies> find_copies(const MatrixView& x, const Vector& y) {
  require(x.rows() == y.size(), "there must be one response for each row");
  return Finder(x, y).run();
}

}  // namespace singleindex
