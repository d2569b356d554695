#pragma once

#include <cstdint>

#include "problem.hpp"
#include "stored_move.hpp"

namespace transpose_example {

/// Computes `bytes` bytes of the right output, from `offset` on, with plain loops on the CPU. Both are multiples of
/// the move's unit.
void reference_chunk(const problem& p, const stored_move& move, const char* input, std::int64_t offset,
                     std::int64_t bytes, char* chunk);

}  // namespace transpose_example
