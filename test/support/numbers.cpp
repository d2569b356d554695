#include "support/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <limits>

namespace support {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64);

constexpr long double not_a_number = std::numeric_limits<long double>::quiet_NaN();
constexpr long double infinity = std::numeric_limits<long double>::infinity();

struct description {
  const char* name;
  int width;
  int mantissa_bits = 0, bias = 0;
};

const description& describe(number type) {
  static const std::array<description, 17> table{{{"f16", 16, 10, 15},
                                                  {"bf16", 16, 7, 127},
                                                  {"e4m3", 8, 3, 7},
                                                  {"e5m2", 8, 2, 15},
                                                  {"e5m2_inf", 8, 2, 15},
                                                  {"e4m3_fnuz", 8, 3, 8},
                                                  {"e5m2_fnuz", 8, 2, 16},
                                                  {"f32", 32},
                                                  {"f64", 64},
                                                  {"i8", 8},
                                                  {"u8", 8},
                                                  {"i16", 16},
                                                  {"u16", 16},
                                                  {"i32", 32},
                                                  {"u32", 32},
                                                  {"i64", 64},
                                                  {"u64", 64}}};
  return table.at(static_cast<std::size_t>(type));
}

bool is_fnuz(number type) { return type == number::e4m3_fnuz || type == number::e5m2_fnuz; }
bool is_signed_integer(number type) { return describe(type).name[0] == 'i'; }
std::uint64_t sign_bit_of(number type) { return std::uint64_t{1} << (describe(type).width - 1); }

long double small_float_value(number type, std::uint64_t bits) {
  const description& format = describe(type);
  const std::uint64_t sign_bit = sign_bit_of(type);
  const std::uint64_t one = std::uint64_t{1} << format.mantissa_bits;
  const std::uint64_t mantissa = bits % one;
  const std::uint64_t exponent = bits % sign_bit / one;
  const long double sign = bits >= sign_bit ? -1 : 1;
  if (is_fnuz(type)) {
    if (bits == sign_bit) return not_a_number;
  } else if (exponent == sign_bit / one - 1) {
    if (type != number::e4m3) return mantissa == 0 ? sign * infinity : not_a_number;
    if (mantissa == one - 1) return not_a_number;
  }
  const long double fraction = static_cast<long double>(mantissa) / one;
  if (exponent == 0) return sign * std::ldexp(fraction, 1 - format.bias);
  return sign * std::ldexp(1 + fraction, static_cast<int>(exponent) - format.bias);
}

/// The values of codes 0, 1, ... that rounding chooses among. Unless the type saturates, the last stands for infinity.
const std::vector<long double>& ladder_of(number type) {
  static const auto ladders = [] {
    std::vector<std::vector<long double>> all;
    for (const number each : all_numbers()) {
      std::vector<long double>& steps = all.emplace_back();
      while (is_small_float(each) && steps.size() < sign_bit_of(each) && std::isfinite(value_of(each, steps.size()))) {
        steps.push_back(value_of(each, steps.size()));
      }
      if (steps.size() > 256 || each == number::e5m2_inf) steps.push_back(2 * steps.back() - steps[steps.size() - 2]);
    }
    return all;
  }();
  return ladders[static_cast<std::size_t>(type)];
}

std::uint64_t encode_small_float(number type, long double value) {
  const std::uint64_t sign_bit = sign_bit_of(type);
  if (std::isnan(value)) return is_fnuz(type) ? sign_bit : sign_bit - 1;
  const std::vector<long double>& steps = ladder_of(type);
  const long double size = std::fabs(value);
  std::uint64_t code = std::upper_bound(steps.begin(), steps.end(), size) - steps.begin() - 1;
  if (code + 1 < steps.size()) {
    const long double middle = (steps[code] + steps[code + 1]) / 2;
    if (size > middle || (size == middle && code % 2 == 1)) ++code;
  }
  return std::signbit(value) && !(is_fnuz(type) && code == 0) ? code + sign_bit : code;
}

template <class Real>
Real real_of_bits(std::uint64_t bits) {
  Real value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <class Real>
std::uint64_t bits_of_real(Real value) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

}  // namespace

const std::vector<number>& all_numbers() {
  static const std::vector<number> all = [] {
    std::vector<number> list;
    for (int i = 0; i <= static_cast<int>(number::u64); ++i) list.push_back(static_cast<number>(i));
    return list;
  }();
  return all;
}

std::string name_of(number type) { return describe(type).name; }
std::size_t size_of(number type) { return describe(type).width / 8; }
bool is_small_float(number type) { return describe(type).mantissa_bits != 0; }

long double value_of(number type, std::uint64_t bits) {
  if (is_small_float(type)) return small_float_value(type, bits);
  if (type == number::f32) return real_of_bits<float>(bits);
  if (type == number::f64) return real_of_bits<double>(bits);
  const long double half_range = sign_bit_of(type);
  const long double value = bits;
  return is_signed_integer(type) && value >= half_range ? value - 2 * half_range : value;
}

std::uint64_t encode(number type, long double value) {
  if (is_small_float(type)) return encode_small_float(type, value);
  if (type == number::f32) return bits_of_real(static_cast<float>(value));
  if (type == number::f64) return bits_of_real(static_cast<double>(value));
  if (std::isnan(value)) return 0;
  const long double range = 2.0L * sign_bit_of(type);
  const long double lowest = is_signed_integer(type) ? -range / 2 : 0;
  const long double whole = std::rint(std::clamp(value, lowest, lowest + range - 1));
  return static_cast<std::uint64_t>(whole < 0 ? whole + range : whole);
}

long double load(number type, const void* address) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, address, size_of(type));
  return value_of(type, bits);
}

void store(number type, void* address, long double value) {
  const std::uint64_t bits = encode(type, value);
  std::memcpy(address, &bits, size_of(type));
}

}  // namespace support
