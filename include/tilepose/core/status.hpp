// The result of a host call.
#pragma once

#include <cstdarg>
#include <cstdio>

#include "tilepose/platform/gpu.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN

enum class status_code {
  success,
  null_pointer,
  misaligned_pointer,
  negative_extent,
  size_overflow,
  rank_too_large,
  shape_mismatch,
  invalid_axes,
  unknown_layout,
  buffers_overlap,
  output_overlaps_itself,
  launch_failed,
};

/// Success, or a code and a message that names the argument at fault. It never allocates.
class [[nodiscard]] status {
 public:
  status() { message_[0] = '\0'; }

  /// A message of more than 199 characters is cut.
  status(status_code code, const char* message) : code_(code) {
    std::snprintf(message_, sizeof message_, "%.199s", message);
  }

  [[nodiscard]] bool ok() const { return code_ == status_code::success; }
  [[nodiscard]] status_code code() const { return code_; }
  [[nodiscard]] const char* message() const { return ok() ? "success" : message_; }

 private:
  status_code code_ = status_code::success;
  char message_[200];
};

namespace detail {

__attribute__((format(printf, 2, 3), cold)) inline status failure(status_code code, const char* format, ...) {
  char message[sizeof(status)];
  std::va_list values;
  va_start(values, format);
  std::vsnprintf(message, sizeof message, format, values);
  va_end(values);
  return {code, message};
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
