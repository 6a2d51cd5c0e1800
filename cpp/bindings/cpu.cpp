// A module of its own: the AVX2 module cannot even be loaded to ask, on a processor without it.

#include <pybind11/pybind11.h>

#if defined(_MSC_VER) && defined(_M_X64)
#include <intrin.h>
#endif

namespace {

bool has_avx2() {
#if defined(_MSC_VER) && defined(_M_X64)
  int basic[4], extended[4];
  __cpuid(basic, 1);
  __cpuidex(extended, 7, 0);
  constexpr int kFmaAndSavedState = (1 << 12) | (1 << 27);
  return (basic[2] & kFmaAndSavedState) == kFmaAndSavedState && (_xgetbv(0) & 6) == 6 &&
         (extended[1] & (1 << 5));
#elif defined(__x86_64__)
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
#else
  return false;
#endif
}

}  // namespace

PYBIND11_MODULE(_cpu, module) { module.def("has_avx2", has_avx2); }
