// The plane kernel moves a few channels between planes and interleaved pixels, at any alignment.
//
// A block's pixels are one run on the interleaved side. That run lies in shared memory as it does in global memory, and
// all threads move it together, in aligned vectors. On the other side, each plane has 32 threads that move it element
// by element, so its alignment does not matter, and a thread's channel never changes.
//
//     plane 0   r r r r r r      threads 0 to 31
//     plane 1   g g g g g g      threads 32 to 63      <->      r g b|r g b r g b r g|b r g b r g b
//     plane 2   b b b b b b      threads 64 to 95               loose     a vector        loose
#pragma once

#include "tilepose/kernel/channel_kernel.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

inline constexpr int plane_lanes = 32;
inline constexpr int plane_vectors = 2;  // of the run, for each thread
inline constexpr int max_planes = 15;    // with 16, a plane's threads would all meet in a few banks

/// The pixels of one block.
TILEPOSE_HOST_DEVICE constexpr int plane_tile_pixels(int in_bytes, int out_bytes) {
  return pixels_per_vector(in_bytes, out_bytes) * plane_vectors * plane_lanes;
}

struct plane_plan {
  channel_layout layout;
  std::uint32_t pixels;  // of one plane
  short_walk grid;       // first along the planes, then through the batch
};

/// For `steps`, a channel is a row. An operation's index must not change from pixel to pixel.
template <class Hook>
struct plane_kernel {
  using storage = void;
  static constexpr int threads = plane_lanes * max_planes;

  const unsigned char* in;
  unsigned char* out;
  plane_plan plan;
  Hook hook;
  index_steps_if<Hook::indexed> steps;

  TILEPOSE_DEVICE void operator()(const launch_turn& turn) const {
    const walk_place corner = place_in(plan.grid, steps, turn.block());
    const std::uint32_t channel = threadIdx.x / plane_lanes;
    const tile mine{
        in + corner.in, out + corner.out,          lesser(plan.pixels - corner.digits[0] * tile_pixels, tile_pixels),
        channel,        threadIdx.x % plane_lanes, corner.index + steps.within_matrix(channel, 0)};
    plan.layout.to_planes ? split(mine, turn) : interleave(mine, turn);
  }

 private:
  static constexpr int in_bytes = sizeof(typename Hook::input);
  static constexpr int out_bytes = sizeof(typename Hook::output);
  static constexpr std::uint32_t per_vector = pixels_per_vector(in_bytes, out_bytes);
  static constexpr std::uint32_t tile_pixels = plane_tile_pixels(in_bytes, out_bytes);
  static constexpr int passes = tile_pixels / plane_lanes;

  struct tile {
    const unsigned char* in;
    unsigned char* out;
    std::uint32_t pixels;
    std::uint32_t channel, lane;  // of this thread
    std::int64_t index;
  };

  /// This thread's share of the run: a few vectors, and at most one of the loose elements. Places count its bytes.
  template <int Bytes>
  class run_share {
   public:
    static constexpr int width = per_vector * Bytes;

    TILEPOSE_DEVICE run_share(const void* start, std::uint32_t elements, std::uint32_t threads)
        : threads_(threads),
          past_vector_(static_cast<std::uint32_t>(address_of(start)) % width),
          bytes_(elements * Bytes),
          head_(lesser((width - past_vector_) % width, bytes_)),
          vectors_((bytes_ - head_) / width) {}

    [[nodiscard]] TILEPOSE_DEVICE bool has_vector(int v) const { return threadIdx.x + v * threads_ < vectors_; }
    [[nodiscard]] TILEPOSE_DEVICE std::uint32_t vector(int v) const {
      return head_ + (threadIdx.x + v * threads_) * width;
    }
    [[nodiscard]] TILEPOSE_DEVICE bool has_loose() const { return loose() < bytes_; }
    [[nodiscard]] TILEPOSE_DEVICE std::uint32_t loose() const {
      return threadIdx.x * Bytes + (threadIdx.x * Bytes < head_ ? 0 : vectors_ * width);
    }
    [[nodiscard]] TILEPOSE_DEVICE unsigned char* staged(std::uint32_t place) const {
      return shared_at(dynamic_shared_address() + past_vector_ + place);
    }

   private:
    std::uint32_t threads_, past_vector_, bytes_, head_, vectors_;
  };

  /// The number in the run of the element that this thread has in a pass.
  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t in_run(const tile& mine, int pass) const {
    return (mine.lane + pass * plane_lanes) * plan.layout.channels + mine.channel;
  }

  /// The place of this thread's first element among the planes.
  [[nodiscard]] TILEPOSE_DEVICE std::int64_t in_planes(const tile& mine, int bytes) const {
    return std::int64_t{plan.layout.plane_stride} * static_cast<int>(mine.channel) + mine.lane * bytes;
  }

  TILEPOSE_DEVICE void stage(const unsigned char* from, const run_share<in_bytes>& run, const launch_turn& turn) const {
    constexpr int width = run_share<in_bytes>::width;
    packet<width> vectors[plane_vectors] = {};
    packet<in_bytes> loose{};
    turn.await();
    TILEPOSE_DETAIL_UNROLL
    for (int v = 0; v < plane_vectors; ++v) {
      if (run.has_vector(v)) vectors[v] = load_packet<width>(from + run.vector(v));
    }
    if (run.has_loose()) loose = load_packet<in_bytes>(from + run.loose());
    TILEPOSE_DETAIL_UNROLL
    for (int v = 0; v < plane_vectors; ++v) {
      if (run.has_vector(v)) store_shared(run.staged(run.vector(v)), vectors[v]);
    }
    if (run.has_loose()) store_shared(run.staged(run.loose()), loose);
  }

  TILEPOSE_DEVICE void split(const tile& mine, const launch_turn& turn) const {
    const run_share<in_bytes> run(mine.in, mine.pixels * plan.layout.channels, turn.threads());
    stage(mine.in, run, turn);
    __syncthreads();
    const bool is_padding = Hook::padded && mine.channel >= plan.layout.channels;
    const auto left = static_cast<int>(mine.pixels - mine.lane);
    unsigned char* const to = mine.out + in_planes(mine, out_bytes);
    packet<in_bytes> values[passes];
    TILEPOSE_DETAIL_UNROLL
    for (int pass = 0; pass < passes; ++pass)
      values[pass] = load_shared<in_bytes>(run.staged(in_run(mine, pass) * in_bytes));
    const auto write = [&](int pass) {
      unsigned char* const at = to + pass * plane_lanes * out_bytes;
      store_packet(at, is_padding ? hook.fill : hook(values[pass], mine.index, hook.template old_value<out_bytes>(at)));
    };
    if (mine.pixels == tile_pixels) {  // with no test between the passes, an operation loads its constants once
      TILEPOSE_DETAIL_UNROLL
      for (int pass = 0; pass < passes; ++pass) write(pass);
    } else {
      TILEPOSE_DETAIL_UNROLL
      for (int pass = 0; pass < passes; ++pass) {
        if (pass * plane_lanes < left) write(pass);
      }
    }
  }

  TILEPOSE_DEVICE void interleave(const tile& mine, const launch_turn& turn) const {
    constexpr int width = run_share<out_bytes>::width;
    const run_share<out_bytes> run(mine.out, mine.pixels * plan.layout.channels, turn.threads());
    const bool is_padding = Hook::padded && mine.channel >= plan.layout.planes;
    const int left = is_padding ? 0 : static_cast<int>(mine.pixels - mine.lane);
    const unsigned char* const from = mine.in + (is_padding ? 0 : in_planes(mine, in_bytes));
    packet<in_bytes> values[passes] = {};
    turn.await();
    TILEPOSE_DETAIL_UNROLL
    for (int pass = 0; pass < passes; ++pass) {
      if (pass * plane_lanes < left) values[pass] = load_packet<in_bytes>(from + pass * plane_lanes * in_bytes);
    }
    end_loads(values);
    TILEPOSE_DETAIL_UNROLL
    for (int pass = 0; pass < passes; ++pass) {
      const std::uint32_t place = in_run(mine, pass) * out_bytes;
      packet<out_bytes> result = hook.fill;
      if (Hook::keeps_bits ? !is_padding : pass * plane_lanes < left) {  // an operation sees only real elements
        result = hook(values[pass], mine.index, hook.template old_value<out_bytes>(mine.out + place));
      }
      store_shared(run.staged(place), result);
    }
    __syncthreads();
    TILEPOSE_DETAIL_UNROLL
    for (int v = 0; v < plane_vectors; ++v) {
      if (run.has_vector(v)) store_packet(mine.out + run.vector(v), load_shared<width>(run.staged(run.vector(v))));
    }
    if (run.has_loose()) store_packet(mine.out + run.loose(), load_shared<out_bytes>(run.staged(run.loose())));
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
