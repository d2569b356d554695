#include <cstddef>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "support/fused_calls.hpp"
#include "tilepose/device/launch.hpp"
#include "tilepose/host/device_buffer.hpp"
#include "tilepose/operations.hpp"

namespace support {
namespace {

/// Calls `visit` with a value of the type at that position.
template <class... Types>
struct type_list {
  template <class Visit>
  static TILEPOSE_HOST_DEVICE void select(number position, Visit visit) {
    int index = 0;
    ((index++ == static_cast<int>(position) ? visit(Types{}) : void()), ...);
  }
};

using number_types = type_list<tilepose::float16, tilepose::bfloat16, tilepose::float8_e4m3, tilepose::float8_e5m2,
                               tilepose::float8_e5m2_inf, tilepose::float8_e4m3_fnuz, tilepose::float8_e5m2_fnuz, float,
                               double, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                               std::uint32_t, std::int64_t, std::uint64_t>;

template <class In>
struct cast_from {
  In x;
  std::uint64_t& bits;

  template <class Out>
  TILEPOSE_HOST_DEVICE void operator()(Out /*type*/) const {
    const Out y = tilepose::cast_to<Out>{}(x);
    bits = 0;
    __builtin_memcpy(&bits, &y, sizeof y);
  }
};

struct cast_in_place {
  number to;
  std::uint64_t& bits;

  template <class In>
  TILEPOSE_HOST_DEVICE void operator()(In x) const {
    __builtin_memcpy(static_cast<void*>(&x), &bits, sizeof x);
    number_types::select(to, cast_from<In>{x, bits});
  }
};

TILEPOSE_HOST_DEVICE void cast_every(std::size_t first, std::size_t step, std::size_t count, number from, number to,
                                     std::uint64_t* values) {
  for (std::size_t i = first; i < count; i += step) number_types::select(from, cast_in_place{to, values[i]});
}

__global__ void cast_kernel(std::size_t count, number from, number to, std::uint64_t* values) {
  cast_every(threadIdx.x, blockDim.x, count, from, to, values);
}

}  // namespace

std::vector<std::uint64_t> cast_each(number from, number to, const std::vector<std::uint64_t>& values, bool on_device) {
  std::vector<std::uint64_t> results = values;
  if (!on_device) {
    cast_every(0, 1, results.size(), from, to, results.data());
    return results;
  }
  tilepose::device_buffer<std::uint64_t> buffer(values.size());
  buffer.copy_from(values.data());
  const tilepose::status launched =
      tilepose::launch(cast_kernel, dim3(1), dim3(256), tilepose::stream_t{}, values.size(), from, to, buffer.data());
  if (!launched.ok()) throw std::runtime_error(launched.message());
  buffer.copy_to(results.data());
  return results;
}

}  // namespace support
