// Tensors pass through the host in chunks, so that it needs no copy of them.
#pragma once

#include <algorithm>
#include <cstdint>

#include "progress.hpp"

namespace transpose_example {

/// A multiple of the size of every number, and of every unit of a move.
inline constexpr std::int64_t chunk_bytes = 1 << 20;

/// Calls `visit(offset, bytes)` for each chunk of `total` bytes, in order.
template <class Visit>
void for_each_chunk(std::int64_t total, progress& shown, const char* phase, Visit visit) {
  for (std::int64_t offset = 0; offset < total; offset += chunk_bytes) {
    const std::int64_t bytes = std::min(chunk_bytes, total - offset);
    visit(offset, bytes);
    shown.report(phase, static_cast<double>(offset + bytes) / static_cast<double>(total));
  }
}

}  // namespace transpose_example
