#pragma once

#include <cstdint>

#include "singleindex/base/types.hpp"

// What the hand-written kernels share. Each has a portable twin with the same integer results.
namespace singleindex {

// Asks for the memory so many bytes further on, which need not exist.
inline void prefetch([[maybe_unused]] const void* start, [[maybe_unused]] Index bytes) {
#ifdef __GNUC__
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(start) + bytes),
                     0, 2);
#endif
}

#ifdef __AVX2__
inline __m256i load(const void* at) { return _mm256_loadu_si256(static_cast<const __m256i*>(at)); }

// For a value that is used several times, which compilers would rather load again each time.
inline __m256i load_once(const void* at) {
  __m256i value = load(at);
#ifdef __GNUC__
  __asm__("" : "+x"(value));
#endif
  return value;
}

// Eight sums of 32 bits.
class Sums {
 public:
  // Adds the products of 16-bit integers, in pairs.
  void add(__m256i a, __m256i b) {
#ifdef __GNUC__
    lanes_ += Lanes(_mm256_madd_epi16(a, b));
#else
    lanes_ = _mm256_add_epi32(lanes_, _mm256_madd_epi16(a, b));
#endif
  }
  void add(__m256i a) { add(a, _mm256_set1_epi16(1)); }
  std::int32_t total() const {
    return Eigen::internal::predux(Eigen::internal::Packet8i(__m256i(lanes_)));
  }

 private:
#ifdef __GNUC__
  // With the intrinsics' own type, GCC copies each sum in every round.
  using Lanes = int __attribute__((vector_size(32)));
#else
  using Lanes = __m256i;
#endif
  Lanes lanes_ = Lanes(_mm256_setzero_si256());
};
#endif

}  // namespace singleindex
