#include <iterator>
#include <random>
#include <stdexcept>

#include "common/runtime.hpp"
#include "support/calls.hpp"
#include "support/recorded.hpp"

namespace support {
namespace {

const char* name_of(tilepose::status_code code) {
  switch (code) {
#define NAME_CASE(name)             \
  case tilepose::status_code::name: \
    return #name
    NAME_CASE(success);
    NAME_CASE(null_pointer);
    NAME_CASE(misaligned_pointer);
    NAME_CASE(negative_extent);
    NAME_CASE(size_overflow);
    NAME_CASE(rank_too_large);
    NAME_CASE(shape_mismatch);
    NAME_CASE(invalid_axes);
    NAME_CASE(unknown_layout);
    NAME_CASE(buffers_overlap);
    NAME_CASE(output_overlaps_itself);
    NAME_CASE(launch_failed);
#undef NAME_CASE
  }
  return "an unknown code";
}

detail::tuning small_tile_tuning(int variant, bool as_large) {
  detail::tuning row = detail::tuning_for(detail::current_gpu());
  row.small_bytes = row.word_row_bytes = 0;
  if (as_large) row.medium_bytes = row.word_bytes = 0;
  if (!as_large) row.least_waves = 0;  // or a GPU with little shared memory would pass over some kernels
  row.large_tile_blocks = variant % 2 == 0 ? 1 << 30 : 1;
  row.transposing_reads = variant / 2;
  row.streaming_loads = row.streaming_stores = variant % 2;
  if (variant % 2 == 0) row.byte_effort = 10;
  row.slow_pitch_bytes = variant == 0 ? 0 : 1;
  row.span_seam_bytes = 16 << variant;
  if (variant == 1) row.span_threads = 128;
  if (variant < 3) {
    row.span_tile_bytes = 2048 << variant;
    row.span_whole_bytes = 3072 << variant;
  }
  return row;
}

/// Each field is at one of its limits, or of any size between them.
detail::tuning random_tuning(std::uint64_t seed) {
  std::mt19937_64 random(seed);
  detail::tuning row;
  for (const detail::tuning_field& field : detail::tuning_fields) {
    int& value = row.*field.member;
    do {
      const std::uint64_t kind = random() % 8;
      value = kind == 0 ? field.least : kind == 1 ? field.most : static_cast<int>(random() % (2 << random() % 17));
    } while (!field.allows(value));
  }
  row.small_bytes %= 1024;  // or the direct kernel would take nearly every test
  return row;
}

}  // namespace

bool is_emulated() { return runtime::is_emulated; }

conditions& current_conditions() {
  thread_local conditions current;
  return current;
}

// The periods share no factor, so every mix occurs.
conditions conditions_for_turn(std::size_t turn) {
  static_assert(std::size(detail::known_gpus) == 7);
  conditions chosen;
  chosen.small_tiles = turn % 2 == 1;
  chosen.thread_order = static_cast<conditions::order>(turn % 3);
  chosen.variant = static_cast<int>(turn % 5 % 4);
  chosen.target = detail::known_gpus[turn % 7].name;
  chosen.pipeline = turn % 11 == 10 ? 1 : -1;
  chosen.few_blocks = chosen.small_tiles && turn % 13 == 12;
  return chosen;
}

conditions medium_conditions_for_turn(std::size_t turn) {
  conditions chosen = conditions_for_turn(2 * turn + 1);
  chosen.as_large = false;
  return chosen;
}

std::ostream& operator<<(std::ostream& out, const conditions& shown) {
  if (is_emulated()) out << shown.target << ", thread order " << static_cast<int>(shown.thread_order) << ", ";
  if (shown.small_tiles)
    out << "small tiles of variant " << shown.variant << (shown.as_large ? ", large, " : ", medium, ");
  if (shown.tuning_seed != 0) out << "tuning seed " << shown.tuning_seed << ", ";
  if (shown.few_blocks) out << "few blocks, ";
  if (shown.small_workspace_bytes != 0) out << "a small workspace of " << shown.small_workspace_bytes << ", ";
  return out << "pipeline " << shown.pipeline;
}

outcome recorded(const std::function<tilepose::status(tilepose::stream_t)>& public_call,
                 const call_with_options& with_options) {
  const conditions& now = current_conditions();
#ifdef TILEPOSE_PLATFORM_EMULATOR
  tilepose::emulator::settings().target = detail::gpu_from_name(now.target.c_str());
  tilepose::emulator::settings().order = static_cast<tilepose::emulator::thread_order>(now.thread_order);
  tilepose::emulator::settings().block_order = tilepose::emulator::settings().order;
#endif
  detail::call_options options(static_cast<tilepose::stream_t>(now.stream));
  options.planning.pipeline = static_cast<detail::pipeline_choice>(now.pipeline);
  if (now.small_tiles) options.planning.aim = small_tile_tuning(now.variant, now.as_large);
  if (now.tuning_seed != 0) options.planning.aim = random_tuning(now.tuning_seed);
  if (now.few_blocks) options.planning.max_blocks = 3;
  if (now.small_workspace_bytes != 0) options.planning.small_workspace_bytes = now.small_workspace_bytes;

  detail::call_description described;
  detail::call_options describing = options;
  describing.description = &described;
  const tilepose::status expected = with_options(describing);
  const bool as_usual = now.pipeline == -1 && !now.small_tiles && !now.few_blocks && now.tuning_seed == 0 &&
                        now.small_workspace_bytes == 0;
  const tilepose::status result = as_usual ? public_call(options.stream) : with_options(options);
  if (result.code() != expected.code() && result.code() != tilepose::status_code::launch_failed) {
    throw std::logic_error(std::string("a call and its description disagree: ") + result.message());
  }
  const detail::plan_description& last = described.last;
  return {name_of(result.code()), result.message(), described.launches,     last.kernel,
          last.unit_bytes,        last.grid,        last.transposing_reads, last.policy};
}

}  // namespace support
