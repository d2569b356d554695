#pragma once

#include <chrono>
#include <functional>
#include <ostream>
#include <utility>

namespace transpose_example {

/// Prints how far a run is, once it has lasted two seconds and then at most every two seconds.
class progress {
 public:
  using clock = std::chrono::steady_clock;

  /// `lines` may be null.
  explicit progress(std::ostream* lines, std::function<clock::time_point()> now = clock::now)
      : lines_(lines), now_(std::move(now)) {}

  /// `done` is the finished share of the phase, from 0 to 1.
  void report(const char* phase, double done) {
    const clock::time_point now = now_();
    if (lines_ == nullptr || now - last_line_ < std::chrono::seconds(2)) return;
    last_line_ = now;
    *lines_ << "progress: " << phase << ' ' << static_cast<int>(100 * done) << "%\n" << std::flush;
  }

 private:
  std::ostream* lines_;
  std::function<clock::time_point()> now_;
  clock::time_point last_line_ = now_();
};

}  // namespace transpose_example
