#include "type_code.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "bad_input.hpp"

namespace transpose_example {
namespace {

// The letters that stand for C's types have the sizes of 64-bit Linux.
constexpr std::pair<std::string_view, std::string_view> aliases[] = {
    {"?", "b1"},           {"b", "i1"},           {"B", "u1"},          {"h", "i2"},           {"H", "u2"},
    {"i", "i4"},           {"I", "u4"},           {"l", "i8"},          {"L", "u8"},           {"q", "i8"},
    {"Q", "u8"},           {"p", "i8"},           {"P", "u8"},          {"e", "f2"},           {"f", "f4"},
    {"d", "f8"},           {"g", "f16"},          {"F", "c8"},          {"D", "c16"},          {"G", "c32"},
    {"c", "S1"},           {"bool", "b1"},        {"int8", "i1"},       {"int16", "i2"},       {"int32", "i4"},
    {"int64", "i8"},       {"uint8", "u1"},       {"uint16", "u2"},     {"uint32", "u4"},      {"uint64", "u8"},
    {"float16", "f2"},     {"float32", "f4"},     {"float64", "f8"},    {"float128", "f16"},   {"complex64", "c8"},
    {"complex128", "c16"}, {"complex256", "c32"}, {"datetime64", "M8"}, {"timedelta64", "m8"}, {"int", "i8"},
    {"half", "f2"},        {"single", "f4"},      {"float", "f8"},      {"double", "f8"},      {"complex", "c16"},
    {"object", "O"},
};

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

}  // namespace

std::optional<type_code> parse_type_code(std::string_view spelling) {
  if (spelling.empty()) return std::nullopt;
  const bool big_endian = spelling[0] == '>';
  if (is_one_of(spelling[0], "<>|=")) spelling.remove_prefix(1);
  std::string_view code = spelling.substr(0, spelling.find('['));
  const std::string_view unit = spelling.substr(code.size());
  const auto* alias = std::find_if(std::begin(aliases), std::end(aliases), [&](auto a) { return a.first == code; });
  if (alias != std::end(aliases)) code = alias->second;
  if (code.empty()) return std::nullopt;

  const char letter = code[0];
  if (letter == 'O') throw bad_input("an object array holds a Python pickle, not a tensor");
  std::uint32_t count = 0;
  const auto [end, error] = std::from_chars(code.data() + 1, code.data() + code.size(), count);
  const bool is_number = is_one_of(letter, "biufcMm") && count != 0 && count <= 32 && (count & (count - 1)) == 0;
  const bool known_unit =
      unit.empty() || (is_one_of(letter, "Mm") && unit.find_first_of("]'") == unit.size() - 1 && unit.back() == ']');
  if (error != std::errc{} || end != code.data() + code.size() || !known_unit) return std::nullopt;
  if (!is_number && !is_one_of(letter, "SUV")) return std::nullopt;

  // Single bytes have no order, though ml_dtypes gives one to its E5M2, which is f1.
  const bool is_byte = is_number && count == 1;
  const bool has_order = !is_one_of(letter, "SV") && (!is_byte || letter == 'f');
  const char order = !has_order ? '|' : big_endian && !is_byte ? '>' : '<';
  return type_code{std::string{order, letter} + std::to_string(count) + std::string(unit),
                   std::int64_t{count} * (letter == 'U' ? 4 : 1)};
}

}  // namespace transpose_example
