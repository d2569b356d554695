// The checks on the memory of a call that has several inputs and outputs.
#pragma once

#include "tilepose/core/overlap.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

/// A batch of matrices that is not empty, by default of one element. The element is aligned to its size.
struct named_buffer {
  const char* name;
  const void* data;
  int element_bytes;
  bool is_written;
  std::int64_t extents[3] = {1, 1, 1};
  std::int64_t strides[3] = {};
};

/// Keeps the first fault of the buffers that it is given.
class buffer_set {
 public:
  /// Callers name the type: in a template, nvcc 13 turns a bare braced list here into code that does not parse.
  void add(const named_buffer& buffer) {
    if (!verdict_.ok()) return;
    verdict_ = check(buffer);
    buffers_[count_++] = buffer;
  }

  [[nodiscard]] const status& verdict() const { return verdict_; }

 private:
  [[nodiscard]] status check(const named_buffer& next) const {
    const int size = next.element_bytes;
    if (status pointer = check_pointer(next.name, next.data, size); !pointer.ok()) return pointer;
    if (status reach = check_reach(next.name, {next.extents, 3}, {next.strides, 3}, size, size); !reach.ok())
      return reach;
    if (next.is_written) {
      if (status own = check_output_is_distinct(between({"", nullptr, 1, false}, next), size, next.name); !own.ok())
        return own;
    }
    for (int i = 0; i < count_; ++i) {
      const named_buffer& earlier = buffers_[i];
      if (!earlier.is_written && !next.is_written) continue;
      const status apart =
          check_buffers_are_apart(between(earlier, next), earlier.data, next.data, earlier.name, next.name);
      if (!apart.ok()) return apart;
    }
    return {};
  }

  /// A move in which each axis belongs to one side only.
  static move_problem between(const named_buffer& in, const named_buffer& out) {
    move_problem both(start_of(in.data), in.element_bytes, start_of(out.data), out.element_bytes);
    for (int k = 0; k < 3; ++k) {
      if (in.extents[k] > 1) both.add({in.extents[k], in.extents[k], in.strides[k] * in.element_bytes, 0, 0});
      if (out.extents[k] > 1) both.add({out.extents[k], out.extents[k], 0, out.strides[k] * out.element_bytes, 0});
    }
    return both;
  }

  static constexpr int capacity = 8;
  named_buffer buffers_[capacity] = {};
  int count_ = 0;
  status verdict_;
};

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
