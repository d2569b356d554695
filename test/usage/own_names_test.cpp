// A program's own kernels, and its own stand-ins for the kernel language, keep their names beside the library's.
#include <gtest/gtest.h>

#define warpSize warpSize  // NOLINT(readability-identifier-naming): this program declares its own
#include "tilepose/tilepose.hpp"

using namespace tilepose;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
constexpr int warpSize = 7;
static int atomicAdd(int* address, int value) { return *address += 10 * value; }
static int __float_as_int(float) { return 1000; }
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)

static __global__ void reduce(int* out) { *out += warpSize; }
static __global__ void broadcast(int* out) { atomicAdd(out, 2); }
static __global__ void zip(int* out) { *out += __float_as_int(0); }

TEST(own_names, are_the_ones_that_a_program_gets) {
  int total = 0;
  EXPECT_TRUE(launch(reduce, 1, 1, nullptr, &total).ok());
  EXPECT_TRUE(launch(broadcast, 1, 1, nullptr, &total).ok());
  EXPECT_TRUE(launch(zip, 1, 1, nullptr, &total).ok());
  EXPECT_EQ(total, 1027);
}
