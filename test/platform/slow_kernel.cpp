#include "slow_kernel.hpp"

namespace {

__global__ void slow_kernel(late_copies copies) {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
  constexpr long long cycles = 2'000'000;
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
  for (const byte_copy& copy : copies.each) {
    for (std::size_t i = blockIdx.x * blockDim.x + threadIdx.x; i < copy.bytes; i += gridDim.x * blockDim.x) {
      static_cast<char*>(copy.to)[i] = static_cast<const char*>(copy.from)[i];
    }
  }
}

}  // namespace

// So few threads leave room for the next kernel's.
cudaError_t launch_slow_kernel(const late_copies& copies, cudaStream_t stream) {
  slow_kernel<<<32, 256, 0, stream>>>(copies);
  return cudaGetLastError();
}
