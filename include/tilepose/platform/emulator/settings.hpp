// What the emulator plays, and in which order it runs threads and blocks.
#pragma once

#include "tilepose/platform/gpu.hpp"

#if defined(TILEPOSE_PLATFORM_EMULATOR)
TILEPOSE_NAMESPACE_BEGIN
namespace emulator {

enum class thread_order { forwards, backwards, shuffled };

struct options {
  gpu target = gpu::sm_90;                            // gives the wave size, shared memory, tuning and instructions
  thread_order order = thread_order::forwards;        // between barriers
  std::uint64_t seed = 1;                             // of the shuffles
  thread_order block_order = thread_order::forwards;  // of a grid
};

/// The calling host thread's settings.
inline options& settings() {
  thread_local options current;
  return current;
}

}  // namespace emulator

namespace detail {

/// Calls visit(n) for each n below `count`. A shuffle needs no memory: each step of its hash is one to one on the
/// numbers below a power of two, and the results past the count are left out.
template <class Visit>
void in_order(emulator::thread_order order, std::uint64_t seed, std::uint64_t count, Visit visit) {
  if (order != emulator::thread_order::shuffled) {
    for (std::uint64_t n = 0; n < count; ++n) visit(order == emulator::thread_order::forwards ? n : count - 1 - n);
    return;
  }
  const int bits = 64 - __builtin_clzll(count);
  const std::uint64_t last = ~std::uint64_t{0} >> (64 - bits);
  for (std::uint64_t n = 0; n <= last; ++n) {
    std::uint64_t hash = n;
    std::uint64_t key = seed;
    for (int round = 0; round < 3; ++round) {
      key = key * 6364136223846793005U + 1442695040888963407U;
      hash = (hash * (key >> 32 | 1) + (key >> 16)) & last;
      hash ^= hash >> (bits + 1) / 2;
    }
    if (hash < count) visit(hash);
  }
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
#endif
