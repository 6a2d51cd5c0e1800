#pragma once

#include <functional>
#include <thread>

#include "singleindex/base/types.hpp"

namespace singleindex {

// How one computation runs: its threads, and the caller's way in.
class Context {
 public:
  using Callback = std::function<void()>;

  // `poll` may throw to stop the work; `on_pass` is told of each pass over the columns. Both run
  // only on the thread that made the context.
  explicit Context(int threads = 1, Callback poll = {}, Callback on_pass = {});

  int threads() const { return threads_; }
  void poll() const;
  void report_pass() const;

  // Calls body(item, worker) for each item, with worker < threads(). `cost` is roughly the
  // multiplications in one item: small jobs stay on the calling thread. If items throw, the
  // lowest one's exception is rethrown, so that errors do not depend on the thread count.
  void for_each(Index items, Index cost, const std::function<void(Index, int)>& body) const;

 private:
  int threads_;
  Callback poll_;
  Callback on_pass_;
  std::thread::id owner_ = std::this_thread::get_id();
};

}  // namespace singleindex
