// What every platform shares: the namespace, and the GPUs that the library can tell apart.
#pragma once

#include <cstddef>
#include <cstdint>

// Each platform has its own inline namespace, so objects built for different ones can share a program.
#if defined(TILEPOSE_EMULATE)
#define TILEPOSE_PLATFORM_EMULATOR 1
#define TILEPOSE_DETAIL_PLATFORM_NAMESPACE on_emulator
#elif defined(__CUDACC__) && !defined(__HIP__)
#define TILEPOSE_PLATFORM_CUDA 1
#define TILEPOSE_DETAIL_PLATFORM_NAMESPACE on_cuda
#elif defined(__HIP__)
#define TILEPOSE_PLATFORM_HIP 1
#define TILEPOSE_DETAIL_PLATFORM_NAMESPACE on_hip
#else
#error "tilepose needs a GPU compiler (hipcc, clang++ -x hip or nvcc), or -DTILEPOSE_EMULATE for the CPU emulator"
#endif

// The library mixes signed and unsigned indices on purpose. Its own code is exempt from the style warnings that a
// user's build may turn on.
// clang-format off
#define TILEPOSE_NAMESPACE_BEGIN                           \
  _Pragma("GCC diagnostic push")                           \
  _Pragma("GCC diagnostic ignored \"-Wsign-conversion\"")  \
  _Pragma("GCC diagnostic ignored \"-Wshadow\"")           \
  _Pragma("GCC diagnostic ignored \"-Wfloat-equal\"")      \
  _Pragma("GCC diagnostic ignored \"-Wdouble-promotion\"") \
  namespace tilepose {                                     \
  inline namespace TILEPOSE_DETAIL_PLATFORM_NAMESPACE {
#define TILEPOSE_NAMESPACE_END \
  }                            \
  }                            \
  _Pragma("GCC diagnostic pop")

// The same around checks and planning. Their loops are short, so clang's unrolling would only add to the compile time.
#if defined(__clang__) && !defined(__NVCC__)
#define TILEPOSE_DETAIL_COMPACT_BEGIN \
  TILEPOSE_NAMESPACE_BEGIN _Pragma("clang attribute push(__attribute__((minsize)), apply_to = function)")
#define TILEPOSE_DETAIL_COMPACT_END _Pragma("clang attribute pop") TILEPOSE_NAMESPACE_END
#else
#define TILEPOSE_DETAIL_COMPACT_BEGIN TILEPOSE_NAMESPACE_BEGIN
#define TILEPOSE_DETAIL_COMPACT_END TILEPOSE_NAMESPACE_END
#endif
// clang-format on

TILEPOSE_NAMESPACE_BEGIN

enum class gpu { unknown, sm_90, gfx90a, gfx942, gfx950, gfx1100, gfx1201 };

namespace detail {

/// How a GPU's memories are divided.
struct memory_geometry {
  int sector_bytes;  // the least that the cache moves to or from memory
  int line_bytes;    // of the cache
  int banks;         // of shared memory, as reads see them
};

inline constexpr int bank_bytes = 4;
/// Memory takes longer over a write to a part of so many aligned bytes than to all of them.
inline constexpr int written_sector = 32;

/// A multiprocessor, or a compute unit.
struct compute_unit {
  int wave_size;
  int shared_bytes;

  /// The most blocks that its shared memory holds. AMD hands that out in pieces of 512 bytes.
  [[nodiscard]] constexpr int blocks_with(int block_bytes) const {
    return shared_bytes / ((block_bytes > 0 ? block_bytes + 511 : 512) / 512 * 512);
  }
  /// And their waves.
  [[nodiscard]] constexpr int waves_with(int block_bytes, int threads) const {
    return blocks_with(block_bytes) * ((threads + wave_size - 1) / wave_size);
  }
};

struct gpu_traits {
  gpu id;
  const char* name;
  std::size_t shared_bytes;  // the most that one block gets without opting in
  compute_unit unit;
  memory_geometry memory;
  bool transposing_reads;
};

/// In the order of `gpu`.
inline constexpr gpu_traits known_gpus[] = {
    {gpu::unknown, "unknown", 48 << 10, {32, 48 << 10}, {32, 128, 32}, false},
    {gpu::sm_90, "sm_90", 48 << 10, {32, 228 << 10}, {32, 128, 32}, false},
    {gpu::gfx90a, "gfx90a", 64 << 10, {64, 64 << 10}, {32, 128, 32}, false},
    {gpu::gfx942, "gfx942", 64 << 10, {64, 64 << 10}, {32, 128, 32}, false},
    {gpu::gfx950, "gfx950", 160 << 10, {64, 160 << 10}, {32, 128, 64}, true},
    {gpu::gfx1100, "gfx1100", 64 << 10, {32, 64 << 10}, {32, 128, 32}, false},
    {gpu::gfx1201, "gfx1201", 64 << 10, {32, 64 << 10}, {32, 128, 32}, false},
};

constexpr const gpu_traits& traits_of(gpu target) { return known_gpus[static_cast<int>(target)]; }
/// The most shared memory that one block gets if it opts in. sm_90 keeps 1 KiB of a multiprocessor's for each block.
constexpr int largest_shared_bytes(gpu target) {
  return traits_of(target).unit.shared_bytes - (target == gpu::sm_90 ? 1 << 10 : 0);
}
constexpr const char* gpu_name(gpu target) { return traits_of(target).name; }

/// Ignores HIP's feature suffix, as in "gfx90a:sramecc+:xnack-".
constexpr gpu gpu_from_name(const char* name) {
  for (const gpu_traits& known : known_gpus) {
    int i = 0;
    while (known.name[i] != '\0' && known.name[i] == name[i]) ++i;
    if (known.name[i] == '\0' && (name[i] == '\0' || name[i] == ':')) return known.id;
  }
  return gpu::unknown;
}

// Limits that hold on every target.
inline constexpr int widest_access = 16;  // bytes that one thread moves with one instruction
inline constexpr int max_banks = 64;
inline constexpr int least_wave_size = 32;
inline constexpr int max_wave_size = 64;
inline constexpr int max_block_threads = 1024;
inline constexpr int max_shared_bytes = 48 << 10;
inline constexpr std::size_t max_argument_bytes = 4096;
inline constexpr std::int64_t max_grid_x = 0x7fffffff;
inline constexpr std::int64_t max_grid_yz = 65535;
inline constexpr std::int64_t max_threads_per_dimension = 0xffffffff;

/// The most blocks of this size in a 1-D grid.
constexpr std::int64_t max_blocks(int threads) {
  return max_threads_per_dimension / threads < max_grid_x ? max_threads_per_dimension / threads : max_grid_x;
}

/// Makes each query once for each device, since one can take a millisecond. The answer is a bool or a small enum.
template <class Query>
auto remembered(int device, Query query) {
  constexpr int slots = 64;
  static unsigned char answers[slots];  // plus 1, so that 0 is "not asked yet"
  if (device < 0 || device >= slots) return query();
  int answer = __atomic_load_n(answers + device, __ATOMIC_RELAXED);
  if (answer == 0) {
    answer = static_cast<int>(query()) + 1;
    __atomic_store_n(answers + device, static_cast<unsigned char>(answer), __ATOMIC_RELAXED);
  }
  return static_cast<decltype(query())>(answer - 1);
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
