// Streams, events, graphs and device queries for the programs and the tests, alike on HIP, CUDA and the emulator.
// Whatever fails throws std::runtime_error.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstring>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <tilepose/core/status.hpp>
#include <tilepose/platform/runtime.hpp>
#include <type_traits>

namespace runtime {

using namespace tilepose::detail::device_memory;
using tilepose::stream_t;

inline void throw_if_failed(const tilepose::status& result) {
  if (!result.ok()) throw std::runtime_error(result.message());
}

/// What one kernel takes of the device. All zero on the emulator.
struct kernel_attributes {
  int registers = 0;             ///< per thread
  std::size_t spill_bytes = 0;   ///< local memory per thread
  std::size_t shared_bytes = 0;  ///< static shared memory per block
  double occupancy = 0;          ///< resident threads over the most that a processor holds
};

/// Whether a stream and the null stream wait for each other.
enum class stream_kind { blocking, independent };

#ifndef TILEPOSE_PLATFORM_EMULATOR

#ifdef TILEPOSE_PLATFORM_HIP
using device_properties = hipDeviceProp_t;
#else
using device_properties = cudaDeviceProp;
#endif
#define VENDOR(name) TILEPOSE_DETAIL_VENDOR(name)
#define CALL(name, ...) check(VENDOR(name)(__VA_ARGS__), #name)

inline constexpr bool is_emulated = false;

/// The calling thread's pending error, or 0. Peeking leaves it in place.
inline int peek_last_error() { return static_cast<int>(VENDOR(PeekAtLastError)()); }
inline void clear_last_error() { static_cast<void>(VENDOR(GetLastError)()); }

inline device_properties current_device_properties() {
  int device = 0;
  device_properties properties{};
  CALL(GetDevice, &device);
  CALL(GetDeviceProperties, &properties, device);
  return properties;
}

inline std::string device_name() { return current_device_properties().name; }

inline int device_count() {
  int count = 0;
  CALL(GetDeviceCount, &count);
  return count;
}
inline void use_device(int number) { CALL(SetDevice, number); }

inline std::size_t free_memory() {
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  CALL(MemGetInfo, &free_bytes, &total_bytes);
  return free_bytes;
}

inline void synchronize() { check(VENDOR(DeviceSynchronize)(), "DeviceSynchronize"); }
inline void synchronize(stream_t on) { CALL(StreamSynchronize, on); }

inline void copy_async(void* to, const void* from, std::size_t bytes, stream_t on = {}) {
  if (bytes != 0) CALL(MemcpyAsync, to, from, bytes, VENDOR(MemcpyDeviceToDevice), on);
}
inline void fill(void* to, int byte, std::size_t bytes, stream_t on = {}) {
  if (bytes != 0) CALL(MemsetAsync, to, byte, bytes, on);
}

inline kernel_attributes attributes_of(const void* function, unsigned block, std::size_t dynamic_shared_bytes = 0) {
  VENDOR(FuncAttributes) found{};
  int blocks = 0;
  CALL(FuncGetAttributes, &found, function);
  CALL(OccupancyMaxActiveBlocksPerMultiprocessor, &blocks, function, static_cast<int>(block), dynamic_shared_bytes);
  const double most_threads = current_device_properties().maxThreadsPerMultiProcessor;
  return {found.numRegs, found.localSizeBytes, found.sharedSizeBytes, blocks * (block / most_threads)};
}

template <auto Destroy>
struct destroy_with {
  template <class Handle>
  void operator()(Handle handle) const noexcept {
    static_cast<void>(Destroy(handle));
  }
};
template <class Handle, auto Destroy>
using owned = std::unique_ptr<std::remove_pointer_t<Handle>, destroy_with<Destroy>>;

class stream {
 public:
  explicit stream(stream_kind kind = stream_kind::blocking) {
    stream_t created{};
    CALL(StreamCreateWithFlags, &created,
         kind == stream_kind::blocking ? VENDOR(StreamDefault) : VENDOR(StreamNonBlocking));
    handle_.reset(created);
  }
  [[nodiscard]] stream_t get() const { return handle_.get(); }

 private:
  owned<stream_t, VENDOR(StreamDestroy)> handle_;
};

/// Device time between two points of a stream. Only elapsed_ms() waits.
class timer {
 public:
  void start(stream_t on = {}) { CALL(EventRecord, start_.get(), on); }
  void stop(stream_t on = {}) { CALL(EventRecord, stop_.get(), on); }
  [[nodiscard]] double elapsed_ms() const {
    float ms = 0;
    CALL(EventSynchronize, stop_.get());
    CALL(EventElapsedTime, &ms, start_.get(), stop_.get());
    return ms;
  }

 private:
  using event = owned<VENDOR(Event_t), VENDOR(EventDestroy)>;
  static event make_event() {
    event::pointer created{};
    CALL(EventCreate, &created);
    return event(created);
  }
  event start_ = make_event();
  event stop_ = make_event();
};

/// Records, without running it, what `work()` queues on the stream `on`, which must not be the default stream.
/// The emulator calls `work` again at each replay, so whatever it refers to must outlive the graph.
class graph {
 public:
  template <class Work>
  graph(stream_t on, Work work) : stream_(on) {
    CALL(StreamBeginCapture, on, VENDOR(StreamCaptureModeGlobal));
    try {
      work();
    } catch (...) {
      end_capture();
      throw;
    }
    const recording recorded = end_capture();
    executable::pointer created{};
    CALL(GraphInstantiateWithFlags, &created, recorded.get(), 0);
    executable_.reset(created);
  }
  void replay() const { CALL(GraphLaunch, executable_.get(), stream_); }

 private:
  using recording = owned<VENDOR(Graph_t), VENDOR(GraphDestroy)>;
  using executable = owned<VENDOR(GraphExec_t), VENDOR(GraphExecDestroy)>;
  recording end_capture() {
    recording::pointer recorded{};
    CALL(StreamEndCapture, stream_, &recorded);
    return recording(recorded);
  }
  stream_t stream_;
  executable executable_;
};

#undef CALL
#undef VENDOR

#else  // The emulator: work has finished when its call returns.

inline constexpr bool is_emulated = true;

inline int peek_last_error() { return 0; }
inline void clear_last_error() {}
inline std::string device_name() { return "CPU emulator"; }
inline int device_count() { return 1; }
inline void use_device(int /*number*/) {}

/// The host's whole memory, since its free figure leaves out caches that the system would give up.
inline std::size_t free_memory() { return host_memory_bytes(); }

inline void synchronize(stream_t /*on*/ = {}) {}
inline void copy_async(void* to, const void* from, std::size_t bytes, stream_t /*on*/ = {}) {
  copy_to_device(to, from, bytes);
}
inline void fill(void* to, int byte, std::size_t bytes, stream_t /*on*/ = {}) {
  if (bytes != 0) std::memset(to, byte, bytes);
}

inline kernel_attributes attributes_of(const void* /*function*/, unsigned /*block*/, std::size_t /*shared*/ = 0) {
  return {};
}

class stream {
 public:
  explicit stream(stream_kind /*kind*/ = stream_kind::blocking) {}
  [[nodiscard]] stream_t get() const { return reinterpret_cast<stream_t>(identity_.get()); }

 private:
  std::unique_ptr<char> identity_ = std::make_unique<char>();  // only its address matters
};

class timer {
 public:
  void start(stream_t /*on*/ = {}) { start_ = std::chrono::steady_clock::now(); }
  void stop(stream_t /*on*/ = {}) { stop_ = std::chrono::steady_clock::now(); }
  [[nodiscard]] double elapsed_ms() const { return std::chrono::duration<double, std::milli>(stop_ - start_).count(); }

 private:
  std::chrono::steady_clock::time_point start_, stop_;
};

class graph {
 public:
  graph(stream_t /*on*/, std::function<void()> work) : work_(std::move(work)) {}
  void replay() const { work_(); }

 private:
  std::function<void()> work_;
};

#endif

}  // namespace runtime
