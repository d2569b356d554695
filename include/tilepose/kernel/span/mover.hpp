// Moves one tile, once its tables are set: stages its runs in shared memory, then gathers each output vector there.
#pragma once

#include "tilepose/kernel/element_hook.hpp"
#include "tilepose/kernel/span/chunk_copy.hpp"
#include "tilepose/kernel/span/coordinates.hpp"
#include "tilepose/kernel/span/shortcuts.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

template <class Hook>
class span_mover {
 public:
  TILEPOSE_DEVICE span_mover(const span_tables& tables, const Hook& hook, const coordinate_tables<Hook>& coordinates,
                             const launch_turn& turn, const span_shortcuts& shortcuts = {})
      : tables_(tables),
        layout_(tables.layout),
        tile_(tables.tile),
        hook_(hook),
        coordinates_(coordinates),
        turn_(turn),
        shortcuts_(shortcuts) {}

  /// All threads of a 1-D block call this, each after setting its share of the tables.
  TILEPOSE_DEVICE void move() const {
    stage_tile(tables_, turn_);
    const bool linear = layout_.period.value == 1;
    if constexpr (Hook::moves_bits) {
      if (shortcuts_.is_taken()) return write_with_shortcuts();
    }
    if (can_rotate<Hook> && layout_.rotates) {
      if constexpr (can_rotate<Hook>) {
        linear ? write_vectors<rotated_gather<linear_gather>>() : write_vectors<rotated_gather<tabled_gather>>();
      }
    } else {
      linear ? write_vectors<linear_gather>() : write_vectors<tabled_gather>();
    }
    if (has_loose_ends()) write_loose_ends<tabled_gather>();
  }

  /// In place of move(), for a tile that the byte kernel has staged.
  TILEPOSE_DEVICE void write_columns() const {
    write_vectors<column_gather>();
    if (has_loose_ends()) write_loose_ends<column_gather>();
  }

 private:
  static constexpr int in_bytes = sizeof(typename Hook::input);
  static constexpr int out_bytes = sizeof(typename Hook::output);
  static constexpr int per_vector = chunk_bytes / out_bytes;

  [[nodiscard]] TILEPOSE_DEVICE bool has_loose_ends() const { return per_vector > 1 && tile_.has_loose_ends; }

  /// These have loops of their own, since even the test for an echo costs the others up to 4% of their speed.
  TILEPOSE_DEVICE void write_with_shortcuts() const {
    if (in_bytes == 1 && shortcuts_.row.value != 0) {
      if constexpr (in_bytes == 1) write_vectors<row_gather, true>();
    } else {
      write_vectors<tabled_gather, true>();
    }
    if (has_loose_ends()) write_loose_ends<tabled_gather, true>();
  }

  template <class Gather, bool MayEcho = false>
  TILEPOSE_DEVICE void write_vectors() const {
    constexpr bool spreads = Gather::can_spread && can_rotate<Hook>;
    const std::uint32_t seam_mask = layout_.seam_bytes - 1;
    const std::uint32_t longest =
        lesser(tile_.staged_span_bytes, (tile_.span_bytes + seam_mask) & (tile_.starts_spans ? ~0U : ~seam_mask));
    const std::uint32_t shift = layout_.lane_shift;
    const std::uint32_t lane = threadIdx.x & ((1U << shift) - 1);
    std::uint32_t stretches = (longest / chunk_bytes + (1U << shift) - 1) >> shift;
    if (spreads && layout_.spread_shift > 0) {
      stretches += -stretches & ((span_layout::spread_groups << layout_.spread_shift) - 1);
    }
    const std::uint32_t groups = stretches * layout_.spans.value;
    TILEPOSE_DETAIL_NO_UNROLL
    for (std::uint32_t group = threadIdx.x >> shift; group < groups; group += turn_.threads() >> shift) {
      const auto [number, vector] = layout_.assign(group, lane, spreads);
      const span_entry span = tables_.span(number);
      if (vector >= span.vectors()) continue;
      unsigned char* const out = tile_.out + span.global + std::size_t{vector} * chunk_bytes;
      const span_place place = Gather::place(layout_, number, span.start / out_bytes + vector * per_vector);
      store<MayEcho>(out, gather<per_vector, Gather>(span, place, out), turn_.streams());
    }
  }

  /// One element per thread, so that a head or a tail still leaves as one request.
  template <class Gather, bool MayEcho = false>
  TILEPOSE_DEVICE void write_loose_ends() const {
    TILEPOSE_DETAIL_NO_UNROLL
    for (std::uint32_t item = threadIdx.x; item < layout_.spans.value * per_vector; item += turn_.threads()) {
      const std::uint32_t number = item / per_vector;
      const std::uint32_t along = item % per_vector * out_bytes;
      const span_entry span = tables_.span(number);
      const auto write = [&](std::uint32_t from_body) {
        unsigned char* const out = tile_.out + span.global + static_cast<std::int32_t>(from_body);
        const span_place place = Gather::place(layout_, number, (span.start + from_body) / out_bytes);
        store<MayEcho>(out, gather<1, Gather>(span, place, out), {});
      };
      if (along < span.head_bytes) write(along - span.head_bytes);
      if (along < span.tail_bytes()) write(along + span.vectors() * chunk_bytes);
    }
  }

  template <bool MayEcho, int Bytes>
  TILEPOSE_DEVICE void store(unsigned char* out, const packet<Bytes>& bits, streaming streams) const {
    store_packet(out, bits, streams);
    if (MayEcho && shortcuts_.echo != 0) store_packet(out + shortcuts_.echo, bits, streams);
  }

  /// `Count` successive output elements of a span, from `place` on. `out` is where they will go.
  template <int Count, class Gather>
  TILEPOSE_DEVICE packet<Count * out_bytes> gather(const span_entry& span, span_place place,
                                                   const unsigned char* out) const {
    const std::uint32_t cycle_start = span.staged + place.cycle * layout_.period_step;
    if constexpr (std::is_same_v<Gather, row_gather>) {
      return Gather::vector(tables_, shortcuts_, place, cycle_start);
    } else if constexpr (gives_vectors<Gather> && Count > 1) {
      return Gather::template vector<in_bytes>(tables_, place, cycle_start);
    } else if constexpr (Count == 1) {
      return apply_hook<1>({layout_.swizzle(Gather::element(tables_, place, cycle_start))}, place, out);
    } else {
      std::uint32_t staged[Count];
      TILEPOSE_DETAIL_UNROLL
      for (int i = 0; i < Count; i += 2) {
        const offset_pair pair = layout_.swizzle(Gather::pair(tables_, place, cycle_start, i));
        staged[i] = pair.first();
        staged[i + 1] = pair.second();
      }
      return apply_hook(staged, place, out);
    }
  }

  template <int Count>
  TILEPOSE_DEVICE packet<Count * out_bytes> apply_hook(const std::uint32_t (&staged)[Count], span_place place,
                                                       const unsigned char* out) const {
    const auto old = hook_.template old_value<Count * out_bytes>(out);
    const auto elements = [&](auto index_of) {
      packet<out_bytes> values[Count];
      TILEPOSE_DETAIL_UNROLL
      for (int i = 0; i < Count; ++i) {
        values[i] = hook_.fill;
        if (coordinates_.is_padding(place, i)) continue;
        values[i] = hook_(load_shared<in_bytes>(shared_at(staged[i])), index_of(i), get_part<out_bytes>(old, i));
      }
      return join_parts(values);
    };
    if constexpr (Hook::indexed && Count > 1) {
      if (coordinates_.index_varies_in_span()) return elements([&](int i) { return coordinates_.index(place, i); });
    }
    // With one index for the whole vector, the operation's own lookups are done once.
    const std::int64_t index = coordinates_.index(place, 0);
    return elements([=](int) { return index; });
  }

  const span_tables& tables_;
  const span_layout& layout_;
  const span_tile& tile_;
  const Hook& hook_;
  const coordinate_tables<Hook>& coordinates_;
  const launch_turn& turn_;
  const span_shortcuts& shortcuts_;
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
