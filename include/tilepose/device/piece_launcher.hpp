// Collects pieces into as few launches as their kernels allow.
#pragma once

#include "tilepose/device/piece_memo.hpp"
#include "tilepose/plan/piece_planner.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// No piece writes what another uses, so they may run in any order.
class piece_launcher {
 public:
  /// The launches are also added to `kept`, unless that is null.
  piece_launcher(const piece_tables& tables, const piece_survey& whole, const call_options& options,
                 kept_launches* kept)
      : tables_(tables),
        whole_(whole),
        options_(options),
        kept_(kept),
        shared_(tables.shared.specs,
                tables.shared.count - (whole.allows_tiles(options.planning.aim) ? 0 : piece_tables::tile_kernels)) {}

  /// The survey has seen this problem. It has been merged as bytes, and is spent afterwards.
  status add(move_problem& problem, const operands& on) {
    problem.widen(whole_.unit_for(problem, options_.planning.aim));
    const maybe<launch_plan> plan = plan_piece(problem, whole_.bytes(), shared_, options_.planning);
    if (!plan || plan->blocks > piece_list::most_blocks) {
      if (kept_ != nullptr) kept_->give_up();
      simplify(problem, tables_.alone);
      return run_problem(problem, tables_.alone, on, options_);
    }
    piece_record record;
    const piece_functions& functions = tables_.shared.functions[plan->kernel];
    functions.record(*plan, on, record);
    group& open = group_for(plan->kernel, record.size);
    if (!open.takes(plan->kernel, record.size) || open.pieces.is_full(functions.room)) {
      if (status launched = launch(open); !launched.ok()) return launched;
      open.start(plan->kernel, record.size);
    }
    open.add(record, static_cast<std::uint32_t>(plan->blocks), problem.in_range(base_of(on.in)), mean_bytes(problem));
    return {};
  }

  /// Launches what is still waiting.
  status finish() {
    for (group& open : groups_) {
      if (status launched = launch(open); !launched.ok()) return launched;
    }
    return {};
  }

 private:
  /// A launch that is being filled.
  struct group : piece_launch {
    group() { kernel = -1; }

    std::uint32_t blocks;

    [[nodiscard]] bool takes(int number, std::uint32_t record_words) const {
      return kernel == number && pieces.record_words == record_words;
    }

    void start(int number, std::uint32_t record_words) {
      kernel = number;
      blocks = pieces.count = 0;
      bytes = 0;
      input = {UINTPTR_MAX, 0};
      pieces.record_words = record_words;
    }

    void add(const piece_record& record, std::uint32_t own_blocks, const byte_range& own_input,
             std::int64_t own_bytes) {
      __builtin_memcpy(records + std::size_t{pieces.count} * record.size, record.words,
                       record.size * sizeof record.words[0]);
      pieces.entries[pieces.count++] = own_blocks;
      blocks += own_blocks;
      bytes += own_bytes;
      input = {lesser(input.begin, own_input.begin), greater(input.end, own_input.end)};
    }
  };

  /// The one that takes such records, or else an unused one, or else the fullest.
  group& group_for(int kernel, std::uint32_t record_words) {
    group* fullest = groups_;
    for (group& open : groups_) {
      if (open.kernel < 0 || open.takes(kernel, record_words)) return open;
      if (open.blocks > fullest->blocks) fullest = &open;
    }
    return *fullest;
  }

  status launch(group& open) const {
    if (open.kernel < 0) return {};
    const std::uint32_t wanted_slots = slots_per_piece(open.bytes, options_.planning.aim) * open.pieces.count;
    open.rounds = greater(open.blocks / wanted_slots, 1);
    open.slots = open.pieces.deal_slots(open.rounds);
    if (kept_ != nullptr) kept_->add(open);
    return open.run(tables_, options_);
  }

  const piece_tables& tables_;
  const piece_survey& whole_;
  const call_options& options_;
  kept_launches* kept_;
  kernel_list shared_;
  group groups_[8];
};

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
