// A 16-byte copy from global to shared memory that need not wait for its data.
#pragma once

#include "tilepose/thread/packet.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Where there is no asynchronous copy, a thread has so many chunks in flight at once.
inline constexpr int chunks_in_registers = 4;

struct chunk_copy {
  const void* global;
  std::uint32_t shared;  // an address for shared_at()
  bool wanted;
};

/// Makes the wanted ones among copy_of(first), copy_of(first + step), ... below `end`, with many in flight at once.
template <class CopyOf>
TILEPOSE_DEVICE void copy_chunks(std::uint32_t first, std::uint32_t step, std::uint32_t end, streaming streams,
                                 CopyOf copy_of) {
  if (has_async_copy()) {
    TILEPOSE_DETAIL_NO_UNROLL
    for (; first < end; first += step) {
      const chunk_copy copy = copy_of(first);
      if (copy.wanted) start_async_copy(copy.shared, copy.global);
    }
    wait_for_async_copies();
  } else {
    constexpr int batch = chunks_in_registers;
    TILEPOSE_DETAIL_NO_UNROLL
    for (; first < end; first += batch * step) {
      chunk_copy copies[batch];
      packet<16> data[batch];
      TILEPOSE_DETAIL_UNROLL
      for (int i = 0; i < batch; ++i) {
        copies[i] = copy_of(lesser(first + i * step, end - 1));
        copies[i].wanted &= first + i * step < end;
      }
      load_together(data, streams, [&](streaming how) TILEPOSE_DETAIL_INLINED {
        TILEPOSE_DETAIL_UNROLL
        for (int i = 0; i < batch; ++i)
          data[i] = copies[i].wanted ? load_packet<16>(copies[i].global, how) : packet<16>{};
      });
      TILEPOSE_DETAIL_UNROLL
      for (int i = 0; i < batch; ++i) {
        if (copies[i].wanted) store_shared(shared_at(copies[i].shared), data[i]);
      }
    }
  }
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
