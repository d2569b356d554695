#include "runner.hpp"

#include <algorithm>
#include <chrono>
#include <optional>
#include <utility>

namespace tile_benchmark {
namespace {

/// The room for one call, in each of the two buffers.
std::size_t slot_bytes(const bench_case& c) {
  const auto end_of = [&](const side& s) { return (c.offset + s.span) * s.element_bytes; };
  return (std::max(end_of(input_of(c)), end_of(output_of(c))) + (2 * guard_bytes) + 255) / 256 * 256;
}

/// How many calls take turns, each in a slot of its own.
std::size_t slots_of(const bench_case& c) {
  constexpr std::int64_t cold_bytes = runtime::is_emulated ? 20'000 : 400'000'000;
  constexpr std::int64_t least_call_bytes = runtime::is_emulated ? 10'000 : 100'000;  // keeps a graph to 4,000 calls
  const std::int64_t call_bytes = std::max(bytes_moved(c), least_call_bytes);
  return c.timed == timing::cold ? (cold_bytes + call_bytes - 1) / call_bytes : 1;
}

std::size_t bytes_needed(const bench_case& c) { return slots_of(c) * slot_bytes(c); }

/// make(operands) for each slot of a case.
std::vector<call> in_each_slot(const bench_case& c, operands on, const std::function<call(const operands&)>& make) {
  std::vector<call> turns(slots_of(c));
  for (call& turn : turns) {
    turn = make(on);
    on.in = static_cast<const std::uint8_t*>(on.in) + slot_bytes(c);
    on.out = static_cast<std::uint8_t*>(on.out) + slot_bytes(c);
  }
  return turns;
}

std::size_t buffer_bytes(const std::vector<bench_case>& cases) {
  const std::size_t limit = runtime::free_memory() / 100 * 48;
  std::size_t bytes = guard_bytes;
  for (const bench_case& c : cases) {
    if (bytes_needed(c) <= limit) bytes = std::max(bytes, bytes_needed(c));
  }
  return bytes;
}

/// Empty if the variant cannot do the case.
call prepare(const bench_case& c, entry_point entry, const operands& on) {
  if (c.op == operation::transpose_in_place) return entry == entry_point::library ? in_place_call(c, on) : nullptr;
  if (entry == entry_point::library) {
    if (c.op == operation::move) return permute_call(c, on);
#ifdef TILEPOSE_BENCHMARK_FUSED
    return packs(c.op) ? packing_call(c, on) : fused_call(c, on);
#endif
  }
  if (entry == entry_point::raw) return c.op == operation::move ? raw_call(c, on) : nullptr;
  const std::optional<batched_shape> shape = as_batched_transpose(c);
  if (!shape) return {};
  const auto make = entry == entry_point::textbook ? textbook_call : batched_transpose_call;
  return make(*shape, element_bytes(c.dtype), on);
}

std::string find_error(verifier& checker, const bench_case& c, const operands& on) {
  const auto* out = static_cast<const std::uint8_t*>(on.out);
#ifdef TILEPOSE_BENCHMARK_FUSED
  const std::string error = checker.find_error(c, out, expected_conversions(c));
  return error.empty() && packs(c.op) ? find_packing_error(c, on) : error;
#else
  return checker.find_error(c, out, {});
#endif
}

kernel_choice describe(const bench_case& c, entry_point entry, operands on, tilepose::detail::call_options options) {
  tilepose::detail::call_description described;
  options.description = &described;
  on.options = &options;
  if (entry != entry_point::textbook) prepare(c, entry, on)();
  return choice_of(described);
}

}  // namespace

runner::runner(const options& chosen)
    : input_(buffer_bytes(chosen.cases)),
      output_(input_.size()),
      verifier_(stream_.get()),
      stopwatch_(stream_.get(), chosen.rounds, chosen.repeats) {
  // An idle GPU takes a moment to raise its clocks.
  const auto warm = std::chrono::steady_clock::now() + std::chrono::milliseconds(runtime::is_emulated ? 0 : 150);
  do {
    fill_with_pattern(input_, stream_.get());
    runtime::synchronize(stream_.get());
  } while (std::chrono::steady_clock::now() < warm);
}

measurement runner::measure(const bench_case& c, const variant& how) {
  measurement result;
  try {
    check_and_time(c, how, result);
  } catch (const std::runtime_error& error) {
    result.result = verdict::failed;
    result.note = error.what();
    try {
      runtime::clear_last_error();
      runtime::synchronize();
    } catch (const std::runtime_error&) {
      device_works_ = false;
    }
  }
  return result;
}

void runner::check_and_time(const bench_case& c, const variant& how, measurement& result) {
  if (bytes_needed(c) > input_.size()) {
    result.note = "does not fit in the device's memory";
    return;
  }
  std::uint8_t* out = output_.data() + guard_bytes + (c.offset * output_of(c).element_bytes);
  tilepose::detail::call_options options(stream_.get());
  options.planning = how.planning;
  const operands on{input_.data() + (c.offset * element_bytes(c.dtype)), out, stream_.get(),
                    how.tuned ? &options : nullptr};
  const call run = prepare(c, how.entry, on);
  if (!run) {
    result.note = how.entry == entry_point::library ? "built without TILEPOSE_BENCHMARK_FUSED" : "does not apply";
    return;
  }
  const pattern wanted = quantizes(c.op) ? pattern::numbers : pattern::bits;
  if (std::exchange(pattern_, wanted) != wanted) fill_with_pattern(input_, stream_.get(), wanted);
  result.choice = describe(c, how.entry, on, options);
  verifier_.poison(c, out);
  if (c.op == operation::transpose_in_place) runtime::copy_async(out, on.in, bytes_moved(c) / 2, on.stream);
  run();
  result.note = find_error(verifier_, c, on);
  if (!result.note.empty()) {
    result.result = verdict::wrong;
    return;
  }
  if (c.timed == timing::host) {
    const stopwatch::host_times times = stopwatch_.on_host(run, empty_kernel_call(on));
    result.ms = times.work_ms;
    result.reference_ms = times.reference_ms;
  } else {
    result.reference_ms = copy_ms(c);
    const auto make = [&](const operands& slot) { return prepare(c, how.entry, slot); };
    result.ms =
        c.timed == timing::stream ? stopwatch_.on_stream(run) : stopwatch_.from_graph(in_each_slot(c, on, make));
  }
  result.result = verdict::ok;
}

double runner::copy_ms(const bench_case& c) {
  const operands aligned{input_.data(), output_.data() + guard_bytes, stream_.get()};
  // Whole vectors, so that an odd size cannot slow the copy and flatter the share.
  const std::size_t bytes = std::max<std::int64_t>(bytes_moved(c) / 32 * 16, 16);
  const std::pair key(bytes, c.timed);
  if (copy_ms_.count(key) == 0) {
    const auto copy = [&] { runtime::copy_async(aligned.out, aligned.in, bytes, aligned.stream); };
    const auto copy_kernel = [&](const operands& slot) { return copy_kernel_call(bytes, slot); };
    copy_ms_.emplace(key, c.timed == timing::stream ? stopwatch_.on_stream(copy)
                                                    : stopwatch_.from_graph(in_each_slot(c, aligned, copy_kernel)));
  }
  return copy_ms_.at(key);
}

}  // namespace tile_benchmark
