// One rank's part of a field in device memory. Each byte is a hash of its place in the global tensor, so any part can
// be filled and checked alone.
#pragma once

#include <algorithm>
#include <cstdint>
#include <tilepose/device/launch.hpp>
#include <tilepose/distributed/box.hpp>
#include <tilepose/host/device_buffer.hpp>

#include "common/runtime.hpp"

namespace field {

/// A dense box of up to four axes, with the bytes of an element as one more. The fastest in memory comes first.
struct walk {
  static constexpr int axes = 5;
  std::int64_t extents[axes] = {1, 1, 1, 1, 1};
  std::int64_t global_steps[axes] = {1};
  std::int64_t global_start = 0;
  std::int64_t bytes = 0;
};

/// Writes the bytes if `wrong` is null, and otherwise sets that unless they are right.
static __global__ void visit(walk part, std::uint8_t* data, int* wrong) {
  const std::int64_t threads = std::int64_t{gridDim.x} * blockDim.x;
  for (std::int64_t i = (std::int64_t{blockIdx.x} * blockDim.x) + threadIdx.x; i < part.bytes; i += threads) {
    std::uint64_t hash = part.global_start;
    std::int64_t rest = i;
    for (int k = 0; k < walk::axes; rest /= part.extents[k++]) hash += rest % part.extents[k] * part.global_steps[k];
    hash *= 0x9E3779B97F4A7C15U;
    const auto value = static_cast<std::uint8_t>((hash ^ (hash >> 32)) * 0x9E3779B97F4A7C15U >> 56);
    if (wrong == nullptr) {
      data[i] = value;
    } else if (data[i] != value) {
      *wrong = 1;
    }
  }
}

class part {
 public:
  /// The box has an order.
  part(const tilepose::index_list& extents, int element_bytes, const tilepose::distributed::box& box) {
    walk_.bytes = walk_.extents[0] = element_bytes;
    std::int64_t global_step = element_bytes;
    for (std::size_t k = extents.size(); k-- > 0; global_step *= extents[k]) {
      const auto place = box.order.end() - std::find(box.order.begin(), box.order.end(), k);
      walk_.bytes *= walk_.extents[place] = box.end[k] - box.begin[k];
      walk_.global_steps[place] = global_step;
      walk_.global_start += box.begin[k] * global_step;
    }
  }

  [[nodiscard]] std::size_t bytes() const { return walk_.bytes; }

  void fill(void* data) const { launch(data, nullptr); }

  [[nodiscard]] bool is_in(void* data) const {
    int wrong = 0;
    tilepose::device_buffer<int> flag(1);
    flag.copy_from(&wrong);
    launch(data, flag.data());
    flag.copy_to(&wrong);
    return wrong == 0;
  }

 private:
  void launch(void* data, int* wrong) const {
    runtime::throw_if_failed(tilepose::launch(visit, runtime::is_emulated ? 1 : 4096, 256, nullptr, walk_,
                                              static_cast<std::uint8_t*>(data), wrong));
  }

  walk walk_;
};

}  // namespace field
