// The tables in shared memory that tell a block where its tile's runs and spans are. All that depends on alignment is
// settled here, once for each run or span, and not once for each vector.
#pragma once

#include "tilepose/core/move_problem.hpp"
#include "tilepose/kernel/span/layout.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

struct tile_sizes {
  std::uint32_t runs;
  std::uint32_t run_bytes;
  std::uint32_t run_lead;  // of those, the ones before the run's first element
  std::uint32_t spans;
  std::uint32_t span_bytes;
  std::uint32_t staged_span_bytes;  // with the halo
};

struct tile_extent : tile_sizes {
  bool starts_spans;    // no other tile ends where these spans start
  bool has_loose_ends;  // a span may start or end inside a vector
};

/// One block's tile.
struct span_tile : tile_extent {
  const unsigned char* in;  // its first element
  unsigned char* out;
};

/// Whether a tile's unaligned spans keep such an end. A seam of at least a vector takes it away where two tiles meet.
TILEPOSE_DEVICE bool keeps_loose_ends(const span_layout& layout, bool starts_spans, bool ends_spans) {
  return starts_spans || ends_spans || layout.seam_bytes < chunk_bytes;
}

/// The aligned chunks that hold a run.
struct run_chunks {
  const unsigned char* in;
  std::uint32_t staged;
  std::uint32_t count;
};

/// The staged places that come out of the tables are addresses for shared_at().
class span_tables {
 public:
  /// The tile is staged with the alignment of `like`: its first input element, or null for the start of a sector.
  TILEPOSE_DEVICE span_tables(const span_layout& tile_layout, const span_tile& own_tile, const void* like)
      : layout(tile_layout),
        tile(own_tile),
        first_staged(dynamic_shared_address() + layout.origin + within_sector(address_of(like))) {}

  const span_layout& layout;
  const span_tile& tile;
  const std::uint32_t first_staged;  // where the tile's first element is staged

  /// A chunk that sticks out of `readable`, as the tensor's first and last may, is staged here, byte by byte.
  TILEPOSE_DEVICE void set_run(std::uint32_t run, tile_offset start, const byte_range& readable) const {
    const std::uint32_t staged = first_staged + start.staged() - tile.run_lead;
    std::uint32_t first = staged - staged % chunk_bytes;
    std::uint32_t count = divide_up(staged % chunk_bytes + tile.run_bytes, chunk_bytes);
    std::int64_t offset = start.global() - (tile.run_lead + staged % chunk_bytes);
    if (address_of(tile.in) + offset < readable.begin) {
      stage_clipped(offset, first, readable);
      offset += chunk_bytes;
      first += chunk_bytes;
      --count;
    }
    if (count > 0 && address_of(tile.in) + offset + std::uintptr_t{count} * chunk_bytes > readable.end) {
      --count;
      stage_clipped(offset + std::int64_t{count} * chunk_bytes, first + count * chunk_bytes, readable);
    }
    store_shared(run_at(run), run_entry{offset, first, most_chunks() - count}.pack());
  }

  [[nodiscard]] TILEPOSE_DEVICE run_chunks run(std::uint32_t number) const {
    const run_entry entry = run_entry::unpack(load_shared<run_entry::bytes>(run_at(number)));
    return {tile.in + entry.global, entry.staged, most_chunks() - entry.missing};
  }

  TILEPOSE_DEVICE void set_span(std::uint32_t span, tile_offset start) const {
    const std::int64_t offset = start.global();
    const auto address = static_cast<std::uint32_t>(address_of(tile.out) + offset);
    const auto up_to = [=](std::uint32_t multiple, std::uint32_t place) {
      return place + (-(address + place) & (multiple - 1));
    };
    const std::uint32_t end = lesser(up_to(layout.seam_bytes, tile.span_bytes), tile.staged_span_bytes);
    const std::uint32_t begin = tile.starts_spans ? 0 : lesser(up_to(layout.seam_bytes, 0), end);
    const std::uint32_t body = lesser(up_to(chunk_bytes, begin), end);
    // A write to part of a sector is slow unless the cache has the rest.
    if (begin < end && within_sector(address + begin) != 0) prefetch(tile.out + (offset + begin));
    if (begin < end && within_sector(address + end) != 0) prefetch(tile.out + (offset + end - 1));
    const span_entry entry{offset + body, first_staged + start.staged(), body, body - begin, end - body};
    store_shared(span_at(span), entry.pack());
  }

  /// For the spans that a tile at the tensor's edge lacks.
  TILEPOSE_DEVICE void clear_span(std::uint32_t span) const { store_shared<span_entry::bytes>(span_at(span), {}); }

  [[nodiscard]] TILEPOSE_DEVICE span_entry span(std::uint32_t number) const {
    return span_entry::unpack(load_shared<span_entry::bytes>(span_at(number)));
  }

  /// The table counts from the layout's origin, so that no entry is negative. A phase past the end of the span is never
  /// read, and its offset may be out of range.
  TILEPOSE_DEVICE void set_offset(std::uint32_t phase, std::uint32_t offset) const {
    const packet<2> entry{{lesser(offset + layout.origin, max_staged)}};
    TILEPOSE_DETAIL_UNROLL
    for (std::uint32_t half = 0; half < 2; ++half) {
      if (phase < half) continue;
      const std::uint32_t word = phase - half;
      const std::uint32_t place = layout.offset_table + offset_rows::place_of(word) + 2 * half;
      store_shared(table(place), entry);
      if (word >= offset_rows::phases && word % offset_rows::phases < offset_rows::overlap)
        store_shared(table(place - offset_rows::overlap * bank_bytes), entry);
    }
  }

  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t offset(std::uint32_t phase) const {
    return load_shared<2>(table(layout.offset_table + offset_rows::place_of(phase))).words[0];
  }

  /// The offsets of `phase` + `i` and the phase after it. `i` lies within a vector.
  [[nodiscard]] TILEPOSE_DEVICE offset_pair offsets(std::uint32_t phase, std::uint32_t i) const {
    return {load_shared<4>(table(layout.offset_table + offset_rows::place_of(phase) + i * bank_bytes)).words[0]};
  }

  TILEPOSE_DEVICE static unsigned char* table(std::uint32_t offset) {
    return shared_at(dynamic_shared_address() + offset);
  }

 private:
  [[nodiscard]] TILEPOSE_DEVICE unsigned char* run_at(std::uint32_t run) const {
    return table(layout.run_table + run_entry::bytes * run);
  }
  [[nodiscard]] TILEPOSE_DEVICE unsigned char* span_at(std::uint32_t span) const {
    return table(layout.span_table + span_entry::bytes * span);
  }

  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t most_chunks() const { return chunks_of_run(tile.run_bytes, 1); }

  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t within_sector(std::uintptr_t address) const {
    return static_cast<std::uint32_t>(address) & (layout.sector_bytes - 1);
  }

  TILEPOSE_DEVICE void stage_clipped(std::int64_t offset, std::uint32_t staged, const byte_range& readable) const {
    wait_for_earlier_kernels();
    TILEPOSE_DETAIL_NO_UNROLL
    for (std::uint32_t i = 0; i < chunk_bytes; ++i) {
      const std::uintptr_t address = address_of(tile.in) + offset + i;
      if (address < readable.begin || address >= readable.end) continue;
      store_shared(shared_at(layout.swizzle(staged) + i), load_packet<1>(tile.in + (offset + i)));
    }
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
