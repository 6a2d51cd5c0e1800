#include "singleindex/base/context.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <system_error>

namespace singleindex {
namespace {

// Starting and joining a thread costs about as much as this many multiplications.
constexpr Index kWorkPerThread = 400'000;

}  // namespace

Context::Context(int threads, Callback poll, Callback on_pass)
    : threads_(std::max(threads, 1)), poll_(std::move(poll)), on_pass_(std::move(on_pass)) {}

void Context::poll() const {
  if (poll_ && std::this_thread::get_id() == owner_) poll_();
}

void Context::report_pass() const {
  if (on_pass_ && std::this_thread::get_id() == owner_) on_pass_();
}

void Context::for_each(Index items, Index cost, const std::function<void(Index, int)>& body) const {
  std::atomic<Index> next{0};
  std::mutex failure_mutex;
  std::exception_ptr failure;
  Index failed_item = items;

  const auto work = [&](int worker) {
    for (Index item = next++; item < items; item = next++) {
      try {
        poll();
        body(item, worker);
      } catch (...) {
        next = items;
        const std::lock_guard<std::mutex> lock(failure_mutex);
        if (item < failed_item) {
          failed_item = item;
          failure = std::current_exception();
        }
      }
    }
  };

  const Index workers = std::min({Index{threads_}, items, items * cost / kWorkPerThread});
  std::vector<std::thread> helpers;
  helpers.reserve(workers);
  try {
    for (int worker = 1; worker < workers; ++worker) helpers.emplace_back(work, worker);
  } catch (const std::system_error&) {
    // The system has no thread to spare; those that started share the work.
  }
  work(0);
  for (std::thread& helper : helpers) helper.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace singleindex
