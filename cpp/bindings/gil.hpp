#pragma once

#include <pybind11/pybind11.h>

#include <chrono>
#include <exception>
#include <thread>

// While Python exits, it ends any other thread that asks for the GIL by unwinding its stack. That
// aborts the process when it meets a destructor or a handler. Such a thread sleeps here instead.

namespace singleindex::bindings {

template <class Work>
void sleeping_at_exit(Work&& work) {
  try {
    work();
  } catch (...) {
    // A forced unwind is not a C++ exception.
    if (std::current_exception()) throw;
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

class ReleasedGil {
 public:
  ReleasedGil() : state_(PyEval_SaveThread()) {}
  ReleasedGil(const ReleasedGil&) = delete;
  ~ReleasedGil() {
    sleeping_at_exit([this] { PyEval_RestoreThread(state_); });
  }

 private:
  PyThreadState* state_;
};

using WithoutGil = pybind11::call_guard<ReleasedGil>;

// Runs Python code from a call that has released the GIL.
template <class Work>
void with_gil(Work&& work) {
  PyGILState_STATE state;
  sleeping_at_exit([&] { state = PyGILState_Ensure(); });
  try {
    sleeping_at_exit(work);
  } catch (...) {
    PyGILState_Release(state);
    throw;
  }
  PyGILState_Release(state);
}

}  // namespace singleindex::bindings
