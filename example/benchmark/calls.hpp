// The calls that are timed. The library's kernels are instantiated in the *_moves.cpp files alone.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <stdexcept>
#include <tilepose/device/launch.hpp>
#include <vector>

#include "bench_case.hpp"
#include "common/runtime.hpp"
#include "verify.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {
struct call_options;
}
TILEPOSE_NAMESPACE_END

namespace tile_benchmark {

struct operands {
  const void* in;  ///< its lowest address
  void* out;
  tilepose::stream_t stream;
  const tilepose::detail::call_options* options = nullptr;  ///< without these, the library is called as a user calls it
};

/// Queues its work on the operands' stream each time it is called. Throws std::runtime_error.
using call = std::function<void()>;

call permute_call(const bench_case& c, const operands& on);
call raw_call(const bench_case& c, const operands& on);
call batched_transpose_call(const batched_shape& shape, int element_bytes, const operands& on);
/// It transposes the output, and has a workspace of its own.
call in_place_call(const bench_case& c, const operands& on);

/// For every operation but `move`, `transpose_in_place` and those that pack.
call fused_call(const bench_case& c, const operands& on);
/// What that call should make of each input value. Empty if it only moves bits.
std::vector<conversion> expected_conversions(const bench_case& c);

call packing_call(const bench_case& c, const operands& on);
/// Checks the first, the middle and the last rows of each output on the host. Empty if they are right.
std::string find_packing_error(const bench_case& c, const operands& on);

/// Single elements through a 32x33 tile, as tutorials teach it. Empty if one grid cannot hold a block per tile.
call textbook_call(const batched_shape& shape, int element_bytes, const operands& on);
/// An element-wise copy with 16 bytes a thread. The pointers are aligned to that.
call copy_kernel_call(std::size_t bytes, const operands& on);
call empty_kernel_call(const operands& on);

using runtime::throw_if_failed;

/// Aligned as std::complex<double> is.
struct sixteen_bytes {
  std::uint64_t low, high;
};

/// Calls `visit` with a value of a type of that size.
template <class Visit>
auto with_element_type(int bytes, Visit visit) {
  if (bytes == 1) return visit(std::uint8_t{});
  if (bytes == 2) return visit(std::uint16_t{});
  if (bytes == 4) return visit(std::uint32_t{});
  if (bytes == 8) return visit(std::uint64_t{});
  return visit(sixteen_bytes{});
}

}  // namespace tile_benchmark
