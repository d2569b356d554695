#include "input.hpp"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <filesystem>

#include "bad_input.hpp"

namespace transpose_example {
namespace {

template <class Draw>
void fill_with(char* data, std::size_t bytes, Draw draw) {
  for (std::size_t at = 0; at < bytes; at += sizeof(draw())) {
    const auto value = draw();
    std::memcpy(data + at, &value, std::min(sizeof(value), bytes - at));
  }
}

// Random bits test a move best. Wide floats that are converted get modest values, or nearly all would overflow or
// vanish.
void fill_randomly(char* data, std::size_t bytes, const problem& p, std::mt19937_64& random) {
  const auto modest = [&] { return static_cast<double>(static_cast<std::int64_t>(random())) * 0x1p-56; };
  if (p.converts && p.type.format == number_format::fp32) {
    fill_with(data, bytes, [&] { return static_cast<float>(modest()); });
  } else if (p.converts && p.type.format == number_format::fp64) {
    fill_with(data, bytes, modest);
  } else {
    fill_with(data, bytes, [&] { return random(); });
  }
}

}  // namespace

input::input(const std::string& path) : label_("-in=" + path + ": ") {
  if (path.empty()) return;
  std::error_code error;
  const auto file_bytes = static_cast<std::int64_t>(std::filesystem::file_size(path, error));
  if (error) throw bad_input(label_ + "expected a regular .npy file: " + error.message());
  file_.open(path, std::ios::binary);
  if (!file_) throw bad_input(label_ + "cannot open the file: " + std::strerror(errno));
  try {
    header_ = read_npy_header(file_, file_bytes);
  } catch (const bad_input& fault) {
    throw bad_input(label_ + fault.what());
  }
  data_start_ = file_.tellg();
}

void input::rewind(std::int64_t seed) {
  if (header_) file_.seekg(data_start_);
  seed_ = seed;
  random_.seed(seed);
}

void input::read(const problem& p, char* chunk, std::int64_t bytes) {
  if (!header_) {
    fill_randomly(chunk, bytes, p, random_);
  } else if (!file_.read(chunk, bytes)) {
    throw bad_input(label_ + "the file is cut off, or could not be read to its end");
  }
  if (p.converts && p.type.big_endian) {
    for (char* item = chunk; item != chunk + bytes; item += p.type.bytes) std::reverse(item, item + p.type.bytes);
  }
}

}  // namespace transpose_example
