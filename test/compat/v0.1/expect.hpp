// What the programs of this folder share.
#pragma once

#include <cstdio>
#include <numeric>
#include <tilepose/host/device_buffer.hpp>
#include <vector>

inline int failures = 0;

#define EXPECT(...) ((__VA_ARGS__) ? 0 : (std::printf("%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__), ++failures))

template <class T>
tilepose::device_buffer<T> upload(const std::vector<T>& values) {
  tilepose::device_buffer<T> buffer(values.size());
  buffer.copy_from(values.data());
  return buffer;
}

template <class T>
std::vector<T> download(const tilepose::device_buffer<T>& buffer) {
  std::vector<T> values(buffer.size());
  buffer.copy_to(values.data());
  return values;
}

/// Whether call(out) succeeds, and turns an output of zeros into `expected`.
template <class T, class Call>
bool gives(const std::vector<T>& expected, Call call) {
  tilepose::device_buffer<T> out = upload(std::vector<T>(expected.size()));
  return call(out.data()).ok() && download(out) == expected;
}

inline std::vector<float> counting(std::size_t count) {
  std::vector<float> values(count);
  std::iota(values.begin(), values.end(), 1.0F);
  return values;
}

inline std::vector<float> transposed(const std::vector<float>& in, int rows, int cols) {
  std::vector<float> out(in.size());
  for (int i = 0; i < static_cast<int>(in.size()); ++i) {
    out[i - i % (rows * cols) + i % cols * rows + i / cols % rows] = in[i];
  }
  return out;
}
