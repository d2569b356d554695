// The number types' values and rounding, worked out from their definitions and with none of the library's code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace support {

enum class number {
  f16,
  bf16,
  e4m3,
  e5m2,
  e5m2_inf,
  e4m3_fnuz,
  e5m2_fnuz,
  f32,
  f64,
  i8,
  u8,
  i16,
  u16,
  i32,
  u32,
  i64,
  u64
};

const std::vector<number>& all_numbers();
std::string name_of(number type);
std::size_t size_of(number type);
bool is_small_float(number type);

/// A long double holds every value of every type here.
long double value_of(number type, std::uint64_t bits);
/// The bits that docs/operations.md promises for `value`.
std::uint64_t encode(number type, long double value);

long double load(number type, const void* address);
void store(number type, void* address, long double value);

}  // namespace support
