// The channel kernel moves a few channels between planes and interleaved pixels, in whole vectors.
//
// A thread takes one vector's worth of pixels. That is one vector of each plane, and as many vectors of the interleaved
// side, so the thread can turn one form into the other in its registers. With 3 channels and 4 pixels to a vector:
//
//     |r0 r1 r2 r3|  |g0 g1 g2 g3|  |b0 b1 b2 b3|   <->   |r0 g0 b0 r1|g1 b1 r2 g2|b2 r3 g3 b3|
//
// A thread's interleaved vectors lie side by side. It can load them so, since the cache keeps the rest of each line.
// But stores are fast only if neighbouring threads write neighbouring vectors, so those pass through shared memory.
#pragma once

#include "tilepose/kernel/axis_walk.hpp"
#include "tilepose/kernel/element_hook.hpp"
#include "tilepose/kernel/launch_turn.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

inline constexpr int channel_threads = 128;

/// Each number of channels has its own code. An operation would be compiled into each of them, so it gets fewer.
TILEPOSE_HOST_DEVICE constexpr int max_channels(bool moves_bits) { return moves_bits ? 8 : 4; }

/// The side with the wider elements has vectors of the widest access.
TILEPOSE_HOST_DEVICE constexpr int pixels_per_vector(int in_bytes, int out_bytes) {
  return widest_access / greater(in_bytes, out_bytes);
}

/// Shared memory starts with each thread's place in the output. Then each has room for so many vectors: an odd number,
/// which keeps neighbouring threads in different banks.
TILEPOSE_HOST_DEVICE constexpr int staged_vectors(int channels) { return channels | 1; }
inline constexpr int channel_table_bytes = channel_threads * bank_bytes;

/// How the channels lie. The channel kernel and the plane kernel share this.
struct channel_layout {
  bool to_planes;
  std::uint32_t channels;     // of the interleaved side
  std::uint32_t planes;       // where the two counts differ, the output's extra channels are padding
  std::int32_t plane_stride;  // bytes
};

struct channel_plan {
  channel_layout layout;
  std::uint32_t vectors;  // in all, of one channel
  short_walk walk;        // of the threads: first along a plane, then through the batch
};

/// For `steps`, a channel is a row. An operation's index must not change from pixel to pixel.
template <class Hook>
struct channel_kernel {
  using storage = void;
  static constexpr int threads = channel_threads;

  const unsigned char* in;
  unsigned char* out;
  channel_plan plan;
  Hook hook;
  index_steps_if<Hook::indexed> steps;

  TILEPOSE_DEVICE void operator()(const launch_turn& turn) const {
    const std::uint32_t working =
        lesser(plan.vectors - turn.block() * threads, threads);  // the threads that have pixels
    const walk_place mine = place_in(plan.walk, steps, turn.block() * threads + lesser(working - 1, threadIdx.x));
    turn.await();
    with_channels([&](auto count) TILEPOSE_DETAIL_INLINED {
      constexpr int channels = decltype(count)::value;
      if (plan.layout.to_planes) {
        if (threadIdx.x < working) split<channels>(mine);
      } else {
        if (threadIdx.x < working) interleave<channels>(mine);
        __syncthreads();
        write_staged<channels>(working);
      }
    });
  }

 private:
  static constexpr int in_bytes = sizeof(typename Hook::input);
  static constexpr int out_bytes = sizeof(typename Hook::output);
  static constexpr int pixels = pixels_per_vector(in_bytes, out_bytes);
  static constexpr int in_width = pixels * in_bytes;
  static constexpr int out_width = pixels * out_bytes;

  /// Calls body(a constant equal to the number of channels).
  template <int Least = 2, int Most = max_channels(Hook::moves_bits), class Body>
  TILEPOSE_DEVICE void with_channels(Body body) const {
    constexpr int middle = (Least + Most) / 2;
    if constexpr (Least == Most) {
      body(std::integral_constant<int, Least>{});
    } else if (plan.layout.channels <= middle) {
      with_channels<Least, middle>(body);
    } else {
      with_channels<middle + 1, Most>(body);
    }
  }

  /// Vector `v` of the transpose of the matrix whose elements `vectors` hold row by row.
  template <int Bytes, int Rows, int Cols, int Count>
  TILEPOSE_DEVICE static auto transposed(const packet<Bytes * pixels> (&vectors)[Count], int v) {
    return pick_parts<Bytes>(vectors, [=](int i) { return (v * pixels + i) % Rows * Cols + (v * pixels + i) / Rows; });
  }

  /// What the hook makes of one channel's vector.
  [[nodiscard]] TILEPOSE_DEVICE packet<out_width> hooked(const packet<in_width>& values, const walk_place& mine,
                                                         int channel) const {
    if constexpr (Hook::keeps_bits) {
      return values;
    } else {
      const std::int64_t index = mine.index + steps.within_matrix(channel, 0);
      packet<out_bytes> results[pixels];
      TILEPOSE_DETAIL_UNROLL
      for (int i = 0; i < pixels; ++i) results[i] = hook(get_part<in_bytes>(values, i), index, {});
      return join_parts(results);
    }
  }

  template <int Channels>
  TILEPOSE_DEVICE void split(const walk_place& mine) const {
    packet<in_width> vectors[Channels];
    packet<out_width> planes[Channels];
    TILEPOSE_DETAIL_UNROLL
    for (int v = 0; v < Channels; ++v) vectors[v] = load_packet<in_width>(in + mine.in + v * in_width);
    end_loads(vectors);
    TILEPOSE_DETAIL_UNROLL
    for (int c = 0; c < Channels; ++c) planes[c] = hooked(transposed<in_bytes, pixels, Channels>(vectors, c), mine, c);
    // Places fit in 32 bits, but with those nvcc spills registers at 8 channels.
    const std::conditional_t<(Channels > 4), std::int64_t, std::int32_t> stride = plan.layout.plane_stride;
    TILEPOSE_DETAIL_UNROLL
    for (int c = 0; c < Channels; ++c) store_packet(out + (mine.out + c * stride), planes[c]);
  }

  TILEPOSE_DEVICE static unsigned char* staged_place(std::uint32_t thread) {
    return shared_at(dynamic_shared_address() + thread * bank_bytes);
  }

  template <int Channels>
  TILEPOSE_DEVICE static unsigned char* staged_pixels(std::uint32_t thread) {
    return shared_at(dynamic_shared_address() + channel_table_bytes + thread * staged_vectors(Channels) * out_width);
  }

  template <int Channels>
  TILEPOSE_DEVICE void interleave(const walk_place& mine) const {
    const auto is_padding = [&](std::uint32_t channel) { return Hook::padded && channel >= plan.layout.planes; };
    packet<in_width> planes[Channels] = {};
    packet<out_width> results[Channels];
    TILEPOSE_DETAIL_UNROLL
    for (int c = 0; c < Channels; ++c) {
      if (!is_padding(c)) planes[c] = load_packet<in_width>(in + (mine.in + c * plan.layout.plane_stride));
    }
    end_loads(planes);
    store_shared(staged_place(threadIdx.x), to_packet(mine.out));
    TILEPOSE_DETAIL_UNROLL
    for (int c = 0; c < Channels; ++c) {
      results[c] = is_padding(c) ? repeated<pixels>(hook.fill) : hooked(planes[c], mine, c);
    }
    TILEPOSE_DETAIL_UNROLL
    for (int v = 0; v < Channels; ++v) {
      store_shared(staged_pixels<Channels>(threadIdx.x) + v * out_width,
                   transposed<out_bytes, Channels, pixels>(results, v));
    }
  }

  template <int Channels>
  TILEPOSE_DEVICE void write_staged(std::uint32_t working) const {
    if constexpr (Channels <= 4) {
      TILEPOSE_DETAIL_UNROLL
      for (int pass = 0; pass < Channels; ++pass) write_vector<Channels>(threadIdx.x + pass * threads, working);
    } else {  // unrolled, these would make every build longer
      TILEPOSE_DETAIL_NO_UNROLL
      for (int pass = 0; pass < Channels; ++pass) write_vector<Channels>(threadIdx.x + pass * threads, working);
    }
  }

  template <int Channels>
  TILEPOSE_DEVICE void write_vector(std::uint32_t number, std::uint32_t working) const {
    const std::uint32_t owner = number / Channels;
    const auto along = static_cast<int>(number % Channels * out_width);
    const auto place = from_packet<std::int32_t>(load_shared<4>(staged_place(owner)));
    const packet<out_width> vector = load_shared<out_width>(staged_pixels<Channels>(owner) + along);
    if (owner < working) store_packet(out + (place + along), vector);
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
