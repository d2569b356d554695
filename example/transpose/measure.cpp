#include "measure.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <new>
#include <stdexcept>
#include <tilepose/host/device_buffer.hpp>

#include "bad_input.hpp"
#include "chunks.hpp"
#include "common/stopwatch.hpp"
#include "stored_move.hpp"
#include "transpose_api.hpp"

namespace transpose_example {
namespace {

#ifdef TILEPOSE_PLATFORM_EMULATOR
void play_target(const std::string& name) {
  const tilepose::gpu target = tilepose::detail::gpu_from_name(name.c_str());
  if (target == tilepose::gpu::unknown) {
    throw bad_input("-target=" + name + ": expected sm_90, gfx90a, gfx942, gfx950, gfx1100 or gfx1201");
  }
  tilepose::emulator::settings().target = target;
}

std::string describe_device() {
  return std::string("emulated on the CPU, target ") +
         tilepose::detail::gpu_name(tilepose::emulator::settings().target) + " (these are not a GPU's times)";
}

// Reports progress from inside the kernels, which take long here.
class run_progress : tilepose::detail::launch_observer {
 public:
  run_progress(progress& shown, const char* phase, double calls, int launches_per_call)
      : shown_(shown), phase_(phase), launches_(calls * launches_per_call) {
    tilepose::detail::active_launch_observer = this;
  }
  ~run_progress() override { tilepose::detail::active_launch_observer = nullptr; }

  void on_call() {}

 private:
  void on_block_done() override {
    const dim3 grid = gridDim;
    const double blocks = static_cast<double>(grid.x) * grid.y * grid.z;
    shown_.report(phase_, (launches_done_ + ++blocks_done_ / blocks) / launches_);
    if (blocks_done_ < blocks) return;
    blocks_done_ = 0;
    ++launches_done_;
  }

  progress& shown_;
  const char* phase_;
  double launches_, launches_done_ = 0, blocks_done_ = 0;
};
#else
void play_target(const std::string& name) {
  throw bad_input("-target=" + name + ": expected only with the emulator, and this program was built for a GPU");
}

std::string describe_device() { return runtime::device_name(); }

// Counts the calls that were queued. The queue is short, so in a long run the device is close behind.
class run_progress {
 public:
  run_progress(progress& shown, const char* phase, double calls, int /*launches_per_call*/)
      : shown_(shown), phase_(phase), calls_(calls) {}

  void on_call() { shown_.report(phase_, ++calls_done_ / calls_); }

 private:
  progress& shown_;
  const char* phase_;
  double calls_, calls_done_ = 0;
};
#endif

void require_memory(const problem& p, const std::string& whose, double needed, double available) {
  if (needed <= available) return;
  const auto megabytes = [](double bytes) { return std::to_string(static_cast<std::int64_t>(bytes / 1e6)) + " MB"; };
  throw bad_input(p.source + ": the tensor does not fit in memory: this needs " + megabytes(needed) + " and the " +
                  whose + " has " + megabytes(available));
}

// The copy that a GPU's run is compared with reads and writes this much, which may pass the smaller tensor's size.
std::int64_t copy_bytes(const problem& p) {
  return runtime::is_emulated ? 0 : p.in_bytes + (p.out_bytes - p.in_bytes) / 2;
}

std::int64_t buffer_bytes(const problem& p, std::int64_t tensor_bytes) { return std::max(tensor_bytes, copy_bytes(p)); }

double average_ms(const options& flags, progress& shown, const char* phase, int launches_per_call,
                  const std::function<void()>& work) {
  const std::int64_t warmup = flags.warmup.value_or(runtime::is_emulated ? 0 : 5);
  const std::int64_t repeat = flags.repeat.value_or(runtime::is_emulated ? 1 : 20);
  run_progress counter(shown, phase, static_cast<double>(warmup) + static_cast<double>(repeat), launches_per_call);
  return common::device_ms(nullptr, {warmup, 1, repeat}, [&] {
    work();
    counter.on_call();
  });
}

// A launch needs memory too: for its code on a GPU, and for its threads' stacks on the emulator.
void check_call(const tilepose::status& result) {
  if (std::strstr(result.message(), "out of memory") != nullptr) throw std::bad_alloc();
  runtime::throw_if_failed(result);
}

kernel_description describe_kernel(const tilepose::detail::call_description& call) {
  const tilepose::detail::plan_description& launch = call.last;
  const runtime::kernel_attributes found = runtime::attributes_of(call.function, launch.block);
  return {launch.kernel,
          launch.policy,
          launch.grid,
          launch.block,
          launch.unit_bytes,
          launch.shared_bytes,
          launch.transposing_reads,
          found.registers,
          found.spill_bytes,
          found.occupancy};
}

tilepose::device_buffer<float> upload(const std::vector<float>& values) {
  tilepose::device_buffer<float> buffer(values.size());
  buffer.copy_from(values.data());
  return buffer;
}

void read_to_device(const problem& p, input& source, progress& shown, char* to) {
  std::vector<char> chunk(chunk_bytes);
  for_each_chunk(p.in_bytes, shown, "reading", [&](std::int64_t offset, std::int64_t bytes) {
    source.read(p, chunk.data(), bytes);
    runtime::copy_to_device(to + offset, chunk.data(), bytes);
  });
}

/// Returns the call as it was timed.
std::function<void()> time_call(const options& flags, progress& shown, measurement& run,
                                const std::function<tilepose::status(const call_options*)>& call) {
  call_options chosen(nullptr);
  chosen.planning.pipeline = static_cast<tilepose::detail::pipeline_choice>(flags.pipeline);
  tilepose::detail::call_description described;
  call_options describing = chosen;
  describing.description = &described;
  check_call(call(&describing));
  auto timed = [call, chosen, is_public = flags.pipeline < 0] { check_call(call(is_public ? nullptr : &chosen)); };
  run.ms = average_ms(flags, shown, "transposing", described.launches, timed);
  if (described.launches > 0) run.kernel = describe_kernel(described);
  return timed;
}

void run_in_place(const problem& p, const options& flags, input& source, progress& shown, measurement& run) {
  char* const data = static_cast<char*>(runtime::allocate(p.in_bytes));
  run.output.reset(data, runtime::release);
  tilepose::device_buffer<char> workspace(workspace_bytes(p));
  read_to_device(p, source, shown, data);
  const auto call = time_call(flags, shown, run, [&](const call_options* how) {
    return transpose_in_place(p, data, workspace.data(), workspace.size(), how);
  });
  if (run.emulated && flags.warmup.value_or(0) == 0 && flags.repeat.value_or(1) == 1) return;

  // There may be no room for a second tensor, so the halves are copied over each other.
  const std::int64_t half = p.in_bytes / 512 * 256;
  if (!run.emulated && half > 0 && run.kernel) {
    run.copy_ms = average_ms(flags, shown, "timing a copy", 2, [&] {
      runtime::copy_async(data, data + half, half);
      runtime::copy_async(data + half, data, half);
    });
  }
  source.rewind();
  read_to_device(p, source, shown, data);
  call();
  runtime::synchronize();
}

void run_on_device(const problem& p, const options& flags, input& source, progress& shown, measurement& run) {
  const stored_move move = make_stored_move(p);
  tilepose::device_buffer<char> in(buffer_bytes(p, p.in_bytes));
  char* const out = static_cast<char*>(runtime::allocate(buffer_bytes(p, p.out_bytes)));
  run.output.reset(out, runtime::release);
  const auto scale = upload(move.scale);
  const auto bias = upload(move.bias);
  read_to_device(p, source, shown, in.data());
  // Padding that was never written must not pass.
  for_each_chunk(p.out_bytes, shown, "preparing",
                 [&](std::int64_t offset, std::int64_t bytes) { runtime::fill(out + offset, 0xa5, bytes); });

  time_call(flags, shown, run, [&](const call_options* how) {
    return p.converts ? transpose_converting(p, move, in.data(), out, scale.data(), bias.data(), how)
                      : transpose(move, in.data(), out, how);
  });

  if (run.emulated) return;
  // It overwrites the input, which is not needed any more.
  run.copy_ms =
      average_ms(flags, shown, "timing a copy", 1, [&] { runtime::copy_async(in.data(), out, copy_bytes(p)); });
}

}  // namespace

void measurement::download(std::int64_t offset, std::int64_t bytes, char* to) const {
  runtime::copy_to_host(to, output.get() + offset, bytes);
}

void prepare_device(const problem& p, const options& flags) try {
  if (!flags.target.empty()) play_target(flags.target);
  const auto output = static_cast<double>(buffer_bytes(p, p.out_bytes));
  const double on_device = output + (p.in_place ? static_cast<double>(workspace_bytes(p))
                                                : static_cast<double>(buffer_bytes(p, p.in_bytes)));
  // The reference's copy of the input is made when the device holds only the output.
  const double for_reference = flags.verify ? static_cast<double>(p.in_bytes) : 0;
  const double host_memory = static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  require_memory(p, "host", runtime::is_emulated ? std::max(on_device, output + for_reference) : for_reference,
                 host_memory);
  require_memory(p, "device", on_device, static_cast<double>(runtime::free_memory()));
} catch (const runtime::out_of_memory&) {
  throw std::bad_alloc();
}

measurement measure(const problem& p, const options& flags, input& source, progress& shown) try {
  measurement run;
  run.device = describe_device();
  run.emulated = runtime::is_emulated;
  if (p.out_bytes != 0) (p.in_place ? run_in_place : run_on_device)(p, flags, source, shown, run);
  return run;
} catch (const runtime::out_of_memory&) {
  throw std::bad_alloc();
}

}  // namespace transpose_example
