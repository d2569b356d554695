// The tuning table: what the planner aims for on each GPU. script/tune.py prints a row for yours.
#pragma once

#include <climits>

#include "tilepose/kernel/chiplets.hpp"
#include "tilepose/kernel/span/chunk_copy.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// The values here serve every GPU that has no row of its own. They are not measured.
struct tuning {
  /// A tensor of up to this size is not worth the span kernel's set-up, and goes to the direct kernel in its place.
  int small_bytes = 1 << 20;
  /// So do aligned rows that stay rows, from this length on.
  int direct_row_bytes = 256;
  /// And so do elements of at least this size that are picked from a sparse input, and keep their order.
  int picked_element_bytes = 8;
  /// Up to this size, a short start counts for more than the best use of memory. So the tile kernel takes rows that
  /// start inside a sector, the direct kernel short aligned rows, and the plane kernel a few unaligned channels.
  int medium_bytes = 24 << 20;
  /// Well filled tiles of the word kernel beat the span kernel up to this size.
  int word_bytes = 80 << 20;
  /// But the span kernel is the faster on output rows shorter than this, unless they are aligned and fill those tiles.
  int word_row_bytes = 192;
  /// So much of the input is prefetched while the kernel before ends.
  int early_bytes = 0;
  /// So many of the last threads let the next kernel start: about as many as the GPU runs at once.
  int signalling_threads = 0;
  /// The tile kernel takes a larger tile only if that still gives so many blocks.
  int large_tile_blocks = 512;
  /// On a large tensor, memory is faster if a multiprocessor holds no more than so many bytes of large tiles. 0 is no
  /// limit.
  int resident_tile_bytes = 0;
  /// Memory is slow to read a narrow column of rows whose pitch is about a multiple of this. 0 is never.
  int slow_pitch_bytes = 0;
  /// A block's shared memory must leave room for so many waves on a multiprocessor.
  int least_waves = 0;

  // These four act on AMD only.
  /// Successive blocks go to so many chiplets in turn. Each is given a range of neighbouring tiles.
  int chiplets = 1;
  /// With 1, the tile, span and direct kernels read a large tensor with non-temporal loads,
  int streaming_loads = 0;
  /// or write it with non-temporal stores.
  int streaming_stores = 0;
  /// With 1, the tile kernel uses transposing reads where the GPU has them.
  int transposing_reads = 0;

  /// What the byte kernel takes for an element of full patches, in percent of a gather without bank conflicts.
  int byte_effort = 130;

  /// The span kernel's box grows until it has at least this size,
  int span_least_bytes = 8192;
  /// and its runs have at least this length.
  int span_run_bytes = 256;
  /// It stops growing at this size,
  int span_tile_bytes = 16384;
  /// or at this one, where that lets it have the whole of an axis.
  int span_whole_bytes = 24576;
  /// The length of its spans, in percent of that of its runs.
  int span_aspect_percent = 100;
  /// Blocks meet on multiples of this address in the output.
  int span_seam_bytes = 32;
  /// Successive blocks follow the output, unless a step in the input is this many times shorter.
  int span_order_bias = 4;
  /// The most data that may pass through the cache between two blocks that read the same line.
  int span_reuse_bytes = 2 << 20;
  /// How many neighbouring threads write neighbouring vectors.
  int span_lanes = 8;
  /// A block has one thread for so many bytes of its tile,
  int span_thread_bytes = 64;
  /// but no more threads than this.
  int span_threads = 256;
  /// Even so, no thread loads more chunks than this. 0 is no limit.
  int span_thread_chunks = 0;
  /// Bytes in rows of at least this length are gathered a row at a time.
  int span_row_bytes = 16;

  /// In place, a matrix that fits in shared memory has a block to itself from this size on.
  int whole_alone_bytes = 4096;
  /// Smaller ones share a block, up to this size in all.
  int whole_block_bytes = 32768;
  /// Such a block has one thread for so many bytes.
  int whole_thread_bytes = 64;
  /// If it has a multiprocessor to itself, it prefetches for the block that starts so much later. 0 is never.
  int whole_blocks_ahead = 0;
  /// The blocks of a square prefetch the tiles that come so many bytes later. 0 is never.
  int square_ahead_bytes = 0;
  /// Larger matrices go through the workspace, so many bytes at a time that the cache keeps them.
  int staged_bytes = 16 << 20;
};

/// Not measured, but worked out from a GPU's compute units and the L2 cache of one chiplet.
constexpr tuning amd_tuning(int units, int chiplets, int cache_bytes) {
  tuning row;
  row.large_tile_blocks = 4 * units;  // as on sm_90
  row.least_waves = 16;
  row.chiplets = chiplets;
  row.span_reuse_bytes = cache_bytes / 4;  // the output passes through too, and half is left as a margin
  row.span_thread_chunks = chunks_in_registers;
  return row;
}

constexpr tuning tuning_for(gpu target) {
  tuning row;
  if (target == gpu::gfx90a) row = amd_tuning(110, 1, 8 << 20);  // one die of an MI250X
  if (target == gpu::gfx942) row = amd_tuning(304, 8, 4 << 20);  // MI300X
  if (target == gpu::gfx1100) row = amd_tuning(96, 1, 6 << 20);  // Radeon RX 7900 XTX
  if (target == gpu::gfx1201) row = amd_tuning(64, 1, 8 << 20);  // Radeon RX 9070 XT
  if (target == gpu::gfx950) {                                   // MI355X
    row = amd_tuning(256, 8, 4 << 20);
    row.span_least_bytes = 16384;  // 160 KiB of LDS hold the larger tiles of sm_90,
    row.span_lanes = 16;           // and 64 banks serve 16 vectors at once
  }
  if (target == gpu::sm_90) {  // measured on H100 80GB HBM3 and H200
    row.small_bytes = 600 << 10;
    row.early_bytes = 4 << 20;
    row.signalling_threads = 1 << 18;
    row.resident_tile_bytes = 64 << 10;
    row.slow_pitch_bytes = 5 << 16;  // on the H100, which has five stacks of memory
    row.span_least_bytes = 16384;
    row.span_tile_bytes = 40960;
    row.span_whole_bytes = 40960;
    row.span_order_bias = 16;
    row.span_reuse_bytes = 4 << 20;
    row.span_lanes = 16;
    row.span_threads = 512;
    row.whole_blocks_ahead = 32;
    row.square_ahead_bytes = 4 << 20;
  }
  return row;
}

using tuning_member = int tuning::*;

/// A field, and the values under which every plan is right.
struct tuning_field {
  enum class among { integers, powers_of_two, whole_waves };

  const char* name;
  tuning_member member;
  int least, most;
  among values = among::integers;

  [[nodiscard]] constexpr bool allows(int value) const {
    return value >= least && value <= most && (values != among::powers_of_two || is_power_of_two(value)) &&
           (values != among::whole_waves || value % max_wave_size == 0);
  }
};

inline constexpr tuning_field tuning_fields[] = {
    {"small_bytes", &tuning::small_bytes, 0, INT_MAX},
    {"direct_row_bytes", &tuning::direct_row_bytes, 0, INT_MAX},
    {"picked_element_bytes", &tuning::picked_element_bytes, 1, 32},
    {"medium_bytes", &tuning::medium_bytes, 0, INT_MAX},
    {"word_bytes", &tuning::word_bytes, 0, INT_MAX},
    {"word_row_bytes", &tuning::word_row_bytes, 0, INT_MAX},
    {"early_bytes", &tuning::early_bytes, 0, INT_MAX},
    {"signalling_threads", &tuning::signalling_threads, 0, INT_MAX},
    {"large_tile_blocks", &tuning::large_tile_blocks, 0, INT_MAX},
    {"resident_tile_bytes", &tuning::resident_tile_bytes, 0, INT_MAX},
    {"slow_pitch_bytes", &tuning::slow_pitch_bytes, 0, INT_MAX},
    {"least_waves", &tuning::least_waves, 0, 32},
    {"chiplets", &tuning::chiplets, 1, max_chiplets},
    {"streaming_loads", &tuning::streaming_loads, 0, 1},
    {"streaming_stores", &tuning::streaming_stores, 0, 1},
    {"transposing_reads", &tuning::transposing_reads, 0, 1},
    {"byte_effort", &tuning::byte_effort, 0, 10000},
    {"span_least_bytes", &tuning::span_least_bytes, 0, 1 << 20},
    {"span_run_bytes", &tuning::span_run_bytes, 0, 1 << 16},
    {"span_tile_bytes", &tuning::span_tile_bytes, 1, 1 << 20},
    {"span_whole_bytes", &tuning::span_whole_bytes, 0, 1 << 20},
    {"span_aspect_percent", &tuning::span_aspect_percent, 1, 10000},
    {"span_seam_bytes", &tuning::span_seam_bytes, 16, 128, tuning_field::among::powers_of_two},
    {"span_order_bias", &tuning::span_order_bias, 1, 1 << 16},
    {"span_reuse_bytes", &tuning::span_reuse_bytes, 0, INT_MAX},
    {"span_lanes", &tuning::span_lanes, 1, 32, tuning_field::among::powers_of_two},
    {"span_thread_bytes", &tuning::span_thread_bytes, 1, 1 << 16},
    {"span_threads", &tuning::span_threads, 64, 512, tuning_field::among::whole_waves},
    {"span_thread_chunks", &tuning::span_thread_chunks, 0, 64},
    {"span_row_bytes", &tuning::span_row_bytes, chunk_bytes, INT_MAX},
    {"whole_alone_bytes", &tuning::whole_alone_bytes, 0, INT_MAX},
    {"whole_block_bytes", &tuning::whole_block_bytes, 0, 47 << 10},
    {"whole_thread_bytes", &tuning::whole_thread_bytes, 1, 1 << 16},
    {"whole_blocks_ahead", &tuning::whole_blocks_ahead, 0, 1 << 16},
    {"square_ahead_bytes", &tuning::square_ahead_bytes, 0, INT_MAX},
    {"staged_bytes", &tuning::staged_bytes, 0, INT_MAX},
};

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
