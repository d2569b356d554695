// A plan in words and numbers, for the command line, the benchmark and the tests.
#pragma once

#include <cstdio>

#include "tilepose/plan/launch_plan.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

struct plan_description {
  const char* kernel = "";
  int unit_bytes = 0;
  char policy[96] = "";
  unsigned grid = 0;
  unsigned block = 0;
  std::size_t shared_bytes = 0;
  bool transposing_reads = false;
};

inline const char* name_of(kernel_kind kind) {
  constexpr const char* names[] = {"tile", "word", "fitted", "channel", "plane", "byte", "span", "direct"};
  return names[static_cast<int>(kind)];
}

inline plan_description describe_spans(const span_layout& layout, int unit_bytes, std::int64_t blocks, int threads) {
  plan_description text{name_of(kernel_kind::span),     unit_bytes,         "", static_cast<unsigned>(blocks),
                        static_cast<unsigned>(threads), layout.shared_bytes};
  std::snprintf(text.policy, sizeof text.policy, "%u runs of %u chunks, %u spans, period %u, seam %u",
                (layout.offset_table - layout.run_table) / run_entry::bytes, layout.chunks_per_run.value,
                layout.spans.value, layout.period.value, layout.seam_bytes);
  return text;
}

inline void append(plan_description& text, const char* words) {
  const std::size_t used = __builtin_strlen(text.policy);
  std::snprintf(text.policy + used, sizeof text.policy - used, "%s", words);
}

/// `plan` is a launch of this kernel.
inline plan_description describe(const launch_plan& plan, const kernel_spec& kernel) {
  if (kernel.kind == kernel_kind::span) {
    plan_description text = describe_spans(plan.spans.plan.layout, kernel.unit_bytes, plan.blocks, plan.threads);
    if (plan.spans.plan.grid.strand_steps != 0) append(text, ", braided");
    if (plan.spans.shortcuts.echo != 0) append(text, ", echoed");
    if (plan.spans.shortcuts.row.value != 0) append(text, ", row-wise");
    return text;
  }
  plan_description text{name_of(kernel.kind),
                        kernel.unit_bytes,
                        "",
                        static_cast<unsigned>(plan.blocks),
                        static_cast<unsigned>(plan.threads),
                        std::size_t{plan.dynamic_shared_bytes} + kernel.static_shared_bytes};
  if (kernel.kind == kernel_kind::byte) {
    const span_launch& bytes = plan.spans;
    std::snprintf(text.policy, sizeof text.policy, "%u rows of %u bytes, %u spans", bytes.patches.pitch,
                  bytes.patches.columns(), bytes.plan.layout.spans.value);
  } else if (kernel.kind == kernel_kind::tile) {
    const tile_spec& tile = kernel.tile;
    text.transposing_reads = tile.exchange == pipeline::transposing_reads;
    std::snprintf(text.policy, sizeof text.policy, "block_tile %dx%d, thread_tile %dx%d, vector_bytes %d/%d", tile.rows,
                  tile.cols, tile.rows_per_thread, tile.cols_per_thread, tile.load_bytes, tile.store_bytes);
    if (plan.tiles.in_folds.count + plan.tiles.out_folds.count > 0) append(text, ", folded");
    if (plan.tiles.grid.strand_steps != 0) append(text, ", braided");
  } else if (kernel.kind == kernel_kind::word) {
    const word_plan& words = plan.words.plan;
    std::snprintf(text.policy, sizeof text.policy, "tile %dx%d, halo %d", words.tile_rows, words.tile_cols,
                  words.halo_rows);
  } else if (kernel.kind == kernel_kind::direct) {
    std::snprintf(text.policy, sizeof text.policy, "%d axes", plan.direct.plan.walk.count);
  } else {
    const channel_layout& layout =
        kernel.kind == kernel_kind::plane ? plan.planes.plan.layout : plan.channels.plan.layout;
    std::snprintf(text.policy, sizeof text.policy, "%u channels %s %u planes", layout.channels,
                  layout.to_planes ? "to" : "from", layout.planes);
  }
  return text;
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
