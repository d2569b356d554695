// Any framework's array, borrowed through DLPack.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>

#include "calls.hpp"

namespace binding {

/// Keeps the array's memory alive. It must be made and destroyed with the GIL held.
struct view : array {
  /// `name` is for messages. What the producer has queued for the array comes before later work on `stream`.
  view(nanobind::handle object, const std::string& name, stream_handle stream);

  /// For an array that came as bytes, with one more axis for those of each element.
  void join_last_axis(const std::string& element_dtype);

  /// Whether the ranges from the lowest to the highest byte meet.
  [[nodiscard]] bool may_overlap(const view& other) const;

  bool is_writable = true;

 private:
  std::unique_ptr<void, void (*)(void*)> owner_{nullptr, nullptr};
};

/// The stream that the array's framework works on now, if it tells that through DLPack's exchange API.
std::optional<stream_handle> current_stream(nanobind::handle object);

}  // namespace binding
