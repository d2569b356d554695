// The CPU emulator's back end. The interface is listed in platform.hpp. Device pointers are host pointers, and a launch
// has finished when it returns.
#pragma once

#include "tilepose/platform/emulator/kernel_language.hpp"
#include "tilepose/platform/emulator/runner_pool.hpp"

#if defined(TILEPOSE_PLATFORM_EMULATOR)

#define TILEPOSE_DEVICE inline
#define TILEPOSE_HOST_DEVICE inline
#define TILEPOSE_DETAIL_UNROLL
#define TILEPOSE_DETAIL_SKIP_REST continue
#define TILEPOSE_DETAIL_NO_UNROLL
#define TILEPOSE_DETAIL_IN_PLACE
#define TILEPOSE_DETAIL_INLINED
#define TILEPOSE_DETAIL_BOUNDS(threads, blocks)

TILEPOSE_NAMESPACE_BEGIN
namespace detail {
struct emulated_stream;
}

using stream_t = detail::emulated_stream*;

namespace detail {

inline gpu current_gpu() { return emulator::settings().target; }

inline constexpr bool platform_has_amd_gpus = true;
inline constexpr bool platform_has_nvidia_gpus = true;
inline bool runs_on_amd() { return current_gpu() != gpu::sm_90 && current_gpu() != gpu::unknown; }

inline thread_local const void* kernel_that_opted_in = nullptr;
inline void allow_dynamic_shared(const void* kernel, std::uint32_t) { kernel_that_opted_in = kernel; }

inline void check_shared_bytes(std::size_t bytes, bool has_opted_in = false) {
  const gpu_traits& target = traits_of(current_gpu());
  const std::size_t limit = has_opted_in ? largest_shared_bytes(target.id) : target.shared_bytes;
  if (bytes <= limit) return;
  emulator_stop("%zu bytes of shared memory exceed the limit of %zu on %s", bytes, limit, target.name);
}

/// The smaller of CUDA's and HIP's limits.
inline void check_launch(dim3 grid, dim3 block, std::size_t argument_bytes) {
  const auto fits = [](std::int64_t blocks, std::int64_t most_blocks, std::int64_t threads, std::int64_t most_threads) {
    return blocks >= 1 && blocks <= most_blocks && threads >= 1 && threads <= most_threads &&
           blocks * threads <= max_threads_per_dimension;
  };
  if (!fits(grid.x, max_grid_x, block.x, max_block_threads) || !fits(grid.y, max_grid_yz, block.y, max_block_threads) ||
      !fits(grid.z, max_grid_yz, block.z, 64) || block.x * block.y * block.z > max_block_threads) {
    emulator_stop("a grid of (%u, %u, %u) blocks of (%u, %u, %u) threads is outside the launch limits", grid.x, grid.y,
                  grid.z, block.x, block.y, block.z);
  }
  if (argument_bytes > max_argument_bytes) {
    emulator_stop("%zu bytes of kernel arguments exceed the launch limit of %zu", argument_bytes, max_argument_bytes);
  }
}

template <class... Parameters>
const char* launch_kernel(void (*kernel)(Parameters...), dim3 grid, dim3 block, std::size_t shared_bytes,
                          stream_t stream, const Parameters&... arguments) {
  check_launch(grid, block, (std::size_t{0} + ... + sizeof(Parameters)));
  check_shared_bytes(shared_bytes, reinterpret_cast<const void*>(kernel) == kernel_that_opted_in);
  if (active_launch_observer != nullptr) active_launch_observer->on_launch(stream);
  const borrowed_runner runner;
  if (!runner->prepare(block, shared_bytes)) return "out of memory";
  runner->run_grid(grid, block, [&] { kernel(arguments...); });
  return nullptr;
}

/// Launches do not overlap here. But a thread that would have come too early on a GPU stops the program.
inline thread_local bool in_dependent_launch = false;

inline void expect_to_have_waited(const char* action) {
  if (in_dependent_launch && !block_runner::instance().has_waited()) {
    emulator_stop("a thread of a dependent launch %s before its wait", action);
  }
}

inline void wait_for_earlier_kernels() { block_runner::instance().note_wait(); }
inline void signal_later_kernels() { expect_to_have_waited("signalled"); }

template <auto Kernel, class... Arguments>
const char* launch_dependent(dim3 grid, dim3 block, std::size_t shared_bytes, stream_t stream,
                             const Arguments&... arguments) {
  in_dependent_launch = true;
  const char* const error = launch_kernel(Kernel, grid, block, shared_bytes, stream, arguments...);
  in_dependent_launch = false;
  return error;
}

inline std::int64_t pinned(std::int64_t value) { return value; }
inline std::uint32_t for_each_lane(std::uint32_t index) { return index; }

template <class T>
T whole_words(const T& argument) {
  return argument;
}

template <int Bytes>
struct native_vector {
  using type = packet<Bytes>;
};

template <int Bytes, int Count>
void end_loads(packet<Bytes> (&)[Count]) {}

inline constexpr bool platform_can_stream = false;
template <class Word>
Word load_streaming(const Word* address);
template <class Word>
void store_streaming(Word* address, Word word);

inline std::uint32_t permute_bytes(std::uint32_t a, std::uint32_t b, std::uint32_t selector) {
  const std::uint64_t both = std::uint64_t{b} << 32 | a;
  const auto pick = [=](int i) { return static_cast<std::uint32_t>(both >> 8 * (selector >> 4 * i & 7) & 0xff); };
  return pick(0) | pick(1) << 8 | pick(2) << 16 | pick(3) << 24;
}

inline std::uint32_t bits_across(std::uint32_t low, std::uint32_t high, std::uint32_t shift) {
  return static_cast<std::uint32_t>((std::uint64_t{high} << 32 | low) >> shift % 32);
}

inline std::uint32_t word_across(std::uint32_t low, std::uint32_t high, std::uint32_t place) {
  return bits_across(low, high, place * 8);
}

inline std::uint32_t larger_halves(std::uint32_t a, std::uint32_t b) {
  return std::max(a & 0xffff, b & 0xffff) | std::max(a >> 16, b >> 16) << 16;
}

inline unsigned char* dynamic_shared_memory() { return block_runner::instance().dynamic_shared(); }

/// Not 0, as on CUDA, so that an offset which is mistaken for an address is found out.
inline std::uint32_t dynamic_shared_address() { return 1024; }
inline unsigned char* shared_at(std::uint32_t address) {
  return block_runner::instance().dynamic_shared(address - dynamic_shared_address());
}

inline void prefetch(const void*) {}
inline void prefetch_sector(const void*) {}

inline void note_access(access kind, const void* address, int bytes) {
  if (reinterpret_cast<std::uintptr_t>(address) % bytes != 0) {
    emulator_stop("misaligned %d-byte access at %p", bytes, address);
  }
  if (kind == access::global_read || kind == access::global_write) {
    if (active_launch_observer != nullptr) active_launch_observer->on_global_access(kind, address, bytes);
    return expect_to_have_waited("used global memory");
  }
  if (active_observer == nullptr) return;
  active_observer->on_access(block_runner::instance().rank(), kind, address, bytes);
}

inline bool has_async_copy() { return current_gpu() == gpu::sm_90; }

/// The data arrives only at the wait, so a kernel that reads it earlier finds poison.
inline void start_async_copy(std::uint32_t shared, const void* global, fetch) {
  note_access(access::global_read, global, widest_access);
  note_access(access::shared_write, shared_at(shared), widest_access);
  block_runner::instance().start_copy(shared_at(shared), global);
}
inline void wait_for_async_copies() { block_runner::instance().finish_copies(); }

inline void expect_in_range(bool holds, const char* field) {
  if (!holds) emulator_stop("%s is outside the range of its field", field);
}

inline void note_shared_storage(void* storage, std::size_t bytes) {
  check_shared_bytes(bytes);
  block_runner::instance().poison_once(storage, bytes);
}

inline bool has_transposing_reads() { return traits_of(current_gpu()).transposing_reads; }

/// In each group of 16 lanes the fetches, end to end, are rows of 16 elements. Lane l receives column l % 16.
template <int ElementBytes>
packet<8> transposing_read(const void* address) {
  if (!has_transposing_reads()) emulator_stop("%s has no transposing reads", gpu_name(current_gpu()));
  note_access(access::transposing_read, address, 8);
  block_runner& runner = block_runner::instance();
  packet<widest_access> fetched{};
  std::memcpy(&fetched, address, 8);
  const lane_set absent = ~runner.meet({}, fetched);
  const unsigned lane = runner.lane();
  if (absent != 0) {
    emulator_stop("split wave: thread %u makes a transposing read without thread %u", runner.rank(),
                  runner.rank() - lane + __builtin_ctzll(absent));
  }
  packet<8> column{};
  for (unsigned byte = 0; byte < 8; ++byte) {
    const unsigned source = (16 * (byte / ElementBytes) + lane % 16) * ElementBytes + byte % ElementBytes;
    const std::uint32_t word = runner.offer_of(lane - lane % 16 + source / 8).words[source % 8 / 4];
    column.words[byte / 4] |= (word >> source % 4 * 8 & 0xff) << byte % 4 * 8;
  }
  return column;
}

template <int Width, int Bytes>
packet<Bytes> read_lane(const packet<Bytes>& offer, unsigned lane) {
  return __shfl_sync(~lane_set{0}, offer, static_cast<int>(lane), Width);
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
#endif
