#include "element_type.hpp"

#include "bad_input.hpp"

namespace transpose_example {
namespace {

struct named_type {
  const char* name;
  int bytes;
  const char* code;
  number_format format;
};

// NumPy has no fp8 or bf16, so their files hold untyped bytes, which it can load.
constexpr named_type named_types[] = {
    {"fp8", 1, "|V1", number_format::fp8},
    {"fp8_e5m2", 1, "|V1", number_format::fp8_e5m2},
    {"int8", 1, "|i1", number_format::int8},
    {"uint8", 1, "|u1", number_format::uint8},
    {"fp16", 2, "<f2", number_format::fp16},
    {"bf16", 2, "|V2", number_format::bf16},
    {"int16", 2, "<i2", number_format::int16},
    {"uint16", 2, "<u2", number_format::uint16},
    {"fp32", 4, "<f4", number_format::fp32},
    {"fp64", 8, "<f8", number_format::fp64},
    {"complex128", 16, "<c16", number_format::opaque},
};

}  // namespace

std::string type_names() {
  std::string names;
  for (const named_type& type : named_types) names += (names.empty() ? "" : ", ") + std::string(type.name);
  return names;
}

element_type type_from_name(const std::string& flag, const std::string& name) {
  for (const named_type& type : named_types) {
    if (name == type.name) return {name, type.bytes, "'" + std::string(type.code) + "'", type.format};
  }
  throw bad_input(flag + "=" + name + ": unknown type, expected one of " + type_names());
}

element_type type_from_descr(const std::string& descr, std::int64_t bytes) {
  if (descr.front() == '[') return {"record" + std::to_string(bytes * 8), bytes, descr};
  const std::string code = descr.substr(2, descr.size() - 3);  // without the quotes and the byte order
  if (code == "f1") return {"fp8_e5m2", bytes, descr, number_format::fp8_e5m2};  // as ml_dtypes saves it
  for (const named_type& type : named_types) {
    if (code[0] != 'V' && code == type.code + 1) return {type.name, bytes, descr, type.format, descr[1] == '>'};
  }
  return {code, bytes, descr};
}

}  // namespace transpose_example
