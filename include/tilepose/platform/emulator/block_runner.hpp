// Runs one block of a kernel at a time: each thread until it waits or ends, then the next.
#pragma once

#include "tilepose/platform/access.hpp"
#include "tilepose/platform/emulator/fiber.hpp"
#include "tilepose/platform/emulator/heap_array.hpp"
#include "tilepose/platform/emulator/settings.hpp"
#include "tilepose/platform/emulator/wave_meetings.hpp"

#if defined(TILEPOSE_PLATFORM_EMULATOR)
#include <algorithm>
#include <cstring>
#include <memory>
#include <new>
#include <utility>

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

struct emulated_dim3 {
  unsigned x, y, z;
  constexpr emulated_dim3(unsigned nx = 1, unsigned ny = 1, unsigned nz = 1) : x(nx), y(ny), z(nz) {}
};

/// Receives every shared-memory access that goes through the library, for the bank-conflict model.
struct shared_observer {
  virtual ~shared_observer() = default;
  virtual void on_access(unsigned thread, access kind, const void* address, int bytes) = 0;
  /// All threads have reached a barrier or the end of the block.
  virtual void on_barrier() = 0;
};

/// Follows the launches of one host thread.
struct launch_observer {
  virtual ~launch_observer() = default;
  virtual void on_launch(const void* /*stream*/) {}
  virtual void on_global_access(access /*kind*/, const void* /*address*/, int /*bytes*/) {}
  virtual void on_block_done() {}
};

inline thread_local emulated_dim3 thread_index, block_index, block_size, grid_size;
inline thread_local int wave_lanes = 32;
inline thread_local shared_observer* active_observer = nullptr;
inline thread_local launch_observer* active_launch_observer = nullptr;
inline constexpr unsigned char shared_poison = 0xA5;

class block_runner {
 public:
  /// The runner of the calling host thread's launch.
  static block_runner& instance() { return *running_; }

  /// Gets all the memory for a launch, which a fiber could not report the lack of. False if there is not enough.
  [[nodiscard]] bool prepare(emulated_dim3 block, std::size_t shared_bytes) {
    return shared_.resize(shared_bytes) && copies_.resize(shared_bytes / widest_access) && prepare_threads(block);
  }

  /// Runs the launch that was prepared.
  template <class Body>
  void run_grid(emulated_dim3 grid, emulated_dim3 block, Body body) {
    running_ = this;
    body_ = &body;
    call_body_ = [](void* erased) { (*static_cast<Body*>(erased))(); };
    grid_size = grid;
    block_size = block;
    const emulator::options& played = emulator::settings();
    wave_lanes = traits_of(played.target).unit.wave_size;
    in_order(played.block_order, played.seed, std::uint64_t{grid.x} * grid.y * grid.z, [&](std::uint64_t n) {
      block_index = {static_cast<unsigned>(n % grid.x), static_cast<unsigned>(n / grid.x % grid.y),
                     static_cast<unsigned>(n / grid.x / grid.y)};
      run_block();
      if (active_launch_observer != nullptr) active_launch_observer->on_block_done();
    });
    body_ = nullptr;
  }

  void barrier(int line) {
    current_->barrier_line = line;
    suspend(state::at_barrier);
  }

  [[nodiscard]] unsigned rank() const { return current_->rank; }
  [[nodiscard]] unsigned lane() const { return rank() % wave_lanes; }

  /// Waits for the other lanes of the meeting, and returns all that came.
  lane_set meet(const meeting& asked, const packet<widest_access>& offer) {
    wave_seat& seat = seats_[rank()];
    seat.asked = asked;
    seat.offered = offer;
    suspend(state::at_meeting);
    return seat.met;
  }

  /// Of a lane that came to the running thread's latest meeting.
  [[nodiscard]] const packet<widest_access>& offer_of(unsigned other) const {
    return seats_[rank() - lane() + other].shown;
  }

  unsigned char* dynamic_shared() { return shared_.begin(); }
  unsigned char* dynamic_shared(std::uint32_t offset) {
    if (offset >= shared_.size())
      emulator_stop("offset %u is outside %zu bytes of shared memory", offset, shared_.size());
    return &shared_[offset];
  }

  void note_wait() { current_->has_waited = true; }
  [[nodiscard]] bool has_waited() const { return current_->has_waited; }

  void start_copy(void* to, const void* from) {
    if (pending_ < copies_.size()) {
      copies_[pending_++] = {current_, to, from};
    } else {  // some copies have the same destination. A GPU too may make one at any time
      std::memcpy(to, from, widest_access);
    }
  }

  /// Makes the copies that the running thread has started.
  void finish_copies() {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < pending_; ++i) {
      const pending_copy& copy = copies_[i];
      if (copy.owner == current_) {
        std::memcpy(copy.to, copy.from, widest_access);
      } else {
        copies_[kept++] = copy;
      }
    }
    pending_ = kept;
  }

  /// The block's first thread to get here poisons the storage.
  void poison_once(void* storage, std::size_t bytes) {
    if (!std::exchange(poisoned_, true)) std::memset(storage, shared_poison, bytes);
  }

 private:
  enum class state { ready, at_barrier, at_meeting, finished };

  struct thread {
    fiber stack;
    emulated_dim3 index;
    unsigned rank = 0;
    state now = state::finished;
    bool has_waited = false;  // for the kernels before this one
    int barrier_line = 0;
  };

  struct pending_copy {
    const thread* owner;
    void* to;
    const void* from;
  };

  /// The next launch may come from another host thread, so the loop must use nothing that is thread_local.
  static void thread_main() {
    block_runner& runner = instance();
    runner.current_->stack.arrive(runner.host_);
    for (;;) {
      runner.call_body_(runner.body_);
      runner.suspend(state::finished);
    }
  }

  void suspend(state why) {
    current_->now = why;
    current_->stack.switch_to(host_);
  }

  bool make_thread(unsigned number) {
    std::unique_ptr<thread> made(new (std::nothrow) thread);
    if (!made || !made->stack.make_stack(&thread_main, number)) return false;
    made->rank = number;
    threads_[number] = std::move(made);
    return true;
  }

  bool prepare_threads(emulated_dim3 block) {
    const unsigned count = block.x * block.y * block.z;
    if (!order_.resize(count) || !seats_.resize(count)) return false;
    for (unsigned t = 0; t < count; ++t) {
      if (!threads_[t] && !make_thread(t)) return false;
      threads_[t]->index = {t % block.x, t / block.x % block.y, t / block.x / block.y};
    }
    shuffles_ = 0;
    arrange_threads();
    return true;
  }

  void run_block() {
    poisoned_ = false;
    for (thread* each : order_) each->has_waited = false;
    if (shared_.size() != 0) std::memset(shared_.begin(), shared_poison, shared_.size());
    do {
      for (thread* each : order_) each->now = state::ready;
      if (emulator::settings().order == emulator::thread_order::shuffled) arrange_threads();
      do run_ready_threads();
      while (release_meetings());
      check_same_barrier();
      if (active_observer != nullptr) active_observer->on_barrier();
    } while (order_[0]->now != state::finished);
    if (pending_ != 0) emulator_stop("a thread ended without waiting for its asynchronous copies");
  }

  void arrange_threads() {
    const emulator::options& played = emulator::settings();
    thread** next = order_.begin();
    in_order(played.order, played.seed + (++shuffles_ << 32), order_.size(),
             [&](std::uint64_t t) { *next++ = threads_[t].get(); });
  }

  void run_ready_threads() {
    for (thread* each : order_) {
      if (each->now != state::ready) continue;
      current_ = each;
      thread_index = each->index;
      host_.switch_to(each->stack);
      has_meetings_ |= each->now == state::at_meeting;
    }
  }

  void check_same_barrier() const {
    const thread& first = *threads_[0];
    for (unsigned t = 1; t < order_.size(); ++t) {
      const thread& other = *threads_[t];
      if (other.now == first.now && (first.now == state::finished || other.barrier_line == first.barrier_line))
        continue;
      const bool first_waits = first.now == state::at_barrier;
      emulator_stop("thread %u missed the barrier at line %d, where thread %u waits", first_waits ? t : 0,
                    (first_waits ? first : other).barrier_line, first_waits ? 0 : t);
    }
  }

  /// False if no thread waits at a meeting.
  bool release_meetings() {
    if (!std::exchange(has_meetings_, false)) return false;
    for (unsigned first = 0; first < order_.size(); first += wave_lanes) {
      const unsigned lanes = std::min<unsigned>(wave_lanes, static_cast<unsigned>(order_.size()) - first);
      stopped_wave wave{&seats_[first], first};
      for (unsigned l = 0; l < lanes; ++l) {
        if (threads_[first + l]->now == state::at_meeting) wave.waiting |= only_lane(l);
        if (threads_[first + l]->now != state::finished) wave.alive |= only_lane(l);
      }
      const lane_set released = wave.release();
      for (unsigned l = 0; l < lanes; ++l) {
        if ((released & only_lane(l)) != 0) threads_[first + l]->now = state::ready;
      }
      has_meetings_ |= released != wave.waiting;
    }
    return true;
  }

  static inline thread_local block_runner* running_ = nullptr;

  fiber host_;
  std::unique_ptr<thread> threads_[max_block_threads];
  heap_array<thread*> order_;
  heap_array<wave_seat> seats_;
  thread* current_ = nullptr;
  void* body_ = nullptr;
  void (*call_body_)(void*) = nullptr;
  heap_array<unsigned char> shared_;
  heap_array<pending_copy> copies_;
  std::size_t pending_ = 0;  // the first of copies_
  bool poisoned_ = false;
  bool has_meetings_ = false;
  std::uint64_t shuffles_ = 0;  // so that each gives another order
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
#endif
