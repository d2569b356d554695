// A runner's fibers take up to 2,048 of the 65,530 mappings that Linux gives a process, so host threads share a few
// runners and do not keep one each.
#pragma once

#include "tilepose/platform/emulator/block_runner.hpp"

#if defined(TILEPOSE_PLATFORM_EMULATOR)
#include <condition_variable>
#include <mutex>
#include <new>

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

inline constexpr int most_block_runners = 16;

/// The loan of a runner to the calling thread. It waits while all are lent.
class borrowed_runner {
 public:
  borrowed_runner() {
    std::unique_lock<std::mutex> lock(pool_.mutex);
    pool_.returned.wait(lock, [&] { return pool_.lent < most_block_runners; });
    runner_ = pool_.idle[pool_.lent++];
  }

  borrowed_runner(const borrowed_runner&) = delete;
  borrowed_runner& operator=(const borrowed_runner&) = delete;

  ~borrowed_runner() {
    const std::lock_guard<std::mutex> lock(pool_.mutex);
    pool_.idle[--pool_.lent] = runner_;
    pool_.returned.notify_one();
  }

  block_runner* operator->() const { return runner_; }

 private:
  struct pool {
    pool() {
      for (int i = 0; i < most_block_runners; ++i) idle[i] = &runners[i];
    }
    std::mutex mutex;
    std::condition_variable returned;
    block_runner runners[most_block_runners];
    block_runner* idle[most_block_runners];  // from `lent` on. The last one back is lent first, as it has its stacks
    int lent = 0;
  };

  /// Never destroyed, since a static destructor or a detached thread may still launch.
  static pool& process_pool() {
    alignas(pool) static unsigned char storage[sizeof(pool)];
    static pool* const only = new (storage) pool;
    return *only;
  }

  pool& pool_ = process_pool();
  block_runner* runner_;
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
#endif
