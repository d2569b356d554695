#include <cstdio>
#include <string>
#include <vector>

#include "flip.hpp"

int main() {
  const std::string package = PACKAGE_VERSION;  // empty unless find_package was used
  const std::string headers = std::to_string(TILEPOSE_VERSION_MAJOR) + "." + std::to_string(TILEPOSE_VERSION_MINOR) +
                              "." + std::to_string(TILEPOSE_VERSION_PATCH);
  if (!package.empty() && package != headers) {
    std::printf("the package is version %s and the headers are %s\n", package.c_str(), headers.c_str());
    return 1;
  }

  std::vector<int> values = {1, 2, 3, 4, 5, 6};
  tilepose::device_buffer<int> in(6), out(6);
  in.copy_from(values.data());
  const tilepose::status queued = flip(in.data(), out.data(), 2, 3);
  out.copy_to(values.data());
  if (queued.ok() && values == std::vector<int>{1, 4, 2, 5, 3, 6}) return 0;
  std::printf("the transpose is wrong: %s\n", queued.message());
  return 1;
}
