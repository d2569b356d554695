// Runs one block of a kernel at a time: each thread until it waits or ends, then the next.
#pragma once

#include "tilepose/platform/access.hpp"
#include "tilepose/platform/emulator/fiber.hpp"
#include "tilepose/platform/emulator/heap_array.hpp"

#if defined(TILEPOSE_PLATFORM_EMULATOR)
#include <cstring>
#include <memory>
#include <new>
#include <utility>

TILEPOSE_NAMESPACE_BEGIN
namespace emulator {

enum class thread_order { forwards, backwards, shuffled };

struct options {
  gpu target = gpu::sm_90;                      // gives the wave size, shared memory, tuning and instructions
  thread_order order = thread_order::forwards;  // between barriers
  std::uint64_t seed = 1;                       // of the shuffle
};

/// The calling host thread's settings.
inline options& settings() {
  thread_local options current;
  return current;
}

}  // namespace emulator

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
    for (unsigned z = 0; z < grid.z; ++z) {
      for (unsigned y = 0; y < grid.y; ++y) {
        for (unsigned x = 0; x < grid.x; ++x) {
          block_index = {x, y, z};
          run_block();
          if (active_launch_observer != nullptr) active_launch_observer->on_block_done();
        }
      }
    }
    body_ = nullptr;
  }

  void barrier(int line) {
    current_->barrier_line = line;
    suspend(state::at_barrier);
  }

  packet<8> transposing_read(const void* address, int element_bytes) {
    thread& self = *current_;
    std::memcpy(self.fetched, address, sizeof self.fetched);
    self.element_bytes = element_bytes;
    suspend(state::at_transposing_read);
    return self.received;
  }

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
  enum class state { ready, at_barrier, at_transposing_read, finished };

  struct thread {
    fiber stack;
    emulated_dim3 index;
    state now = state::finished;
    bool has_waited = false;  // for the kernels before this one
    int barrier_line = 0;
    int element_bytes = 0;
    unsigned char fetched[8] = {};
    packet<8> received{};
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
    threads_[number] = std::move(made);
    return true;
  }

  bool prepare_threads(emulated_dim3 block) {
    const unsigned count = block.x * block.y * block.z;
    const bool backwards = emulator::settings().order == emulator::thread_order::backwards;
    if (!order_.resize(count)) return false;
    for (unsigned t = 0; t < count; ++t) {
      if (!threads_[t] && !make_thread(t)) return false;
      threads_[t]->index = {t % block.x, t / block.x % block.y, t / block.x / block.y};
      order_[backwards ? count - 1 - t : t] = threads_[t].get();
    }
    random_ = emulator::settings().seed;
    return true;
  }

  void run_block() {
    poisoned_ = false;
    for (thread* each : order_) each->has_waited = false;
    if (shared_.size() != 0) std::memset(shared_.begin(), shared_poison, shared_.size());
    do {
      for (thread* each : order_) each->now = state::ready;
      if (emulator::settings().order == emulator::thread_order::shuffled) shuffle();
      while (run_ready_threads()) complete_transposing_reads();
      check_same_barrier();
      if (active_observer != nullptr) active_observer->on_barrier();
    } while (order_[0]->now != state::finished);
    if (pending_ != 0) emulator_stop("a thread ended without waiting for its asynchronous copies");
  }

  void shuffle() {
    for (std::size_t left = order_.size(); left > 1; --left) {
      random_ = random_ * 6364136223846793005U + 1442695040888963407U;
      std::swap(order_[left - 1], order_[(random_ >> 33) % left]);
    }
  }

  /// True if some of them stopped at a transposing read.
  bool run_ready_threads() {
    bool reading = false;
    for (thread* each : order_) {
      if (each->now != state::ready) continue;
      current_ = each;
      thread_index = each->index;
      host_.switch_to(each->stack);
      reading |= each->now == state::at_transposing_read;
    }
    return reading;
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

  /// In each group of 16 lanes the fetches, end to end, are rows of 16 elements. Lane l receives column l % 16.
  void complete_transposing_reads() {
    const unsigned wave_size = traits_of(emulator::settings().target).unit.wave_size;
    for (unsigned t = 0; t < order_.size(); ++t) {
      thread& self = *threads_[t];
      if (self.now != state::at_transposing_read) continue;
      if (t % wave_size == 0 || threads_[t - 1]->now != state::at_transposing_read) check_whole_wave(t, wave_size);
      const unsigned bytes = self.element_bytes;
      unsigned char column[8];
      for (unsigned byte = 0; byte < 8; ++byte) {
        const unsigned source = (16 * (byte / bytes) + t % 16) * bytes + byte % bytes;
        column[byte] = threads_[t - t % 16 + source / 8]->fetched[source % 8];
      }
      std::memcpy(&self.received, column, sizeof column);
    }
    for (thread* each : order_) {
      if (each->now == state::at_transposing_read) each->now = state::ready;
    }
  }

  void check_whole_wave(unsigned reader, unsigned wave_size) const {
    const unsigned first = reader - reader % wave_size;
    for (unsigned t = first; t < first + wave_size; ++t) {
      if (t < order_.size() && threads_[t]->now == state::at_transposing_read) continue;
      emulator_stop("split wave: thread %u makes a transposing read without thread %u", reader, t);
    }
  }

  static inline thread_local block_runner* running_ = nullptr;

  fiber host_;
  std::unique_ptr<thread> threads_[max_block_threads];
  heap_array<thread*> order_;
  thread* current_ = nullptr;
  void* body_ = nullptr;
  void (*call_body_)(void*) = nullptr;
  heap_array<unsigned char> shared_;
  heap_array<pending_copy> copies_;
  std::size_t pending_ = 0;  // the first of copies_
  bool poisoned_ = false;
  std::uint64_t random_ = 0;
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
#endif
