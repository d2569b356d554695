// Device memory for host/device_buffer.hpp. The host calls never include this file: it allocates, and it throws
// std::runtime_error.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>

#include "tilepose/platform/platform.hpp"

#ifdef TILEPOSE_PLATFORM_EMULATOR
#include <unistd.h>

#include <cstring>
#include <new>
#endif

TILEPOSE_NAMESPACE_BEGIN
namespace detail::device_memory {

struct out_of_memory : std::runtime_error {
  using std::runtime_error::runtime_error;
};

#ifndef TILEPOSE_PLATFORM_EMULATOR

/// A failure stays pending in the runtime, as it does after any failed call.
inline void check(TILEPOSE_DETAIL_VENDOR(Error_t) error, const std::string& action) {
  if (error == TILEPOSE_DETAIL_VENDOR(Success)) return;
  const std::string message = action + " failed on the device: " + TILEPOSE_DETAIL_VENDOR(GetErrorString)(error);
  if (error == TILEPOSE_DETAIL_VENDOR(ErrorMemoryAllocation)) throw out_of_memory(message);
  throw std::runtime_error(message);
}

/// Aligned to 256 bytes. Null for 0 bytes.
inline void* allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  void* memory = nullptr;
  check(TILEPOSE_DETAIL_VENDOR(Malloc)(&memory, bytes), "allocating " + std::to_string(bytes) + " bytes");
  return memory;
}
inline void release(void* memory) noexcept { static_cast<void>(TILEPOSE_DETAIL_VENDOR(Free)(memory)); }

inline void copy_to_device(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  check(TILEPOSE_DETAIL_VENDOR(Memcpy)(to, from, bytes, TILEPOSE_DETAIL_VENDOR(MemcpyHostToDevice)), "Memcpy");
}
inline void copy_to_host(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  check(TILEPOSE_DETAIL_VENDOR(Memcpy)(to, from, bytes, TILEPOSE_DETAIL_VENDOR(MemcpyDeviceToHost)), "Memcpy");
}

#else  // On the emulator, device memory is host memory.

inline constexpr std::align_val_t allocation_alignment{256};

inline std::size_t host_memory_bytes() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

inline void* allocate(std::size_t bytes) {
  if (bytes == 0) return nullptr;
  void* memory = bytes <= host_memory_bytes() ? ::operator new(bytes, allocation_alignment, std::nothrow) : nullptr;
  if (memory == nullptr) throw out_of_memory("allocating " + std::to_string(bytes) + " bytes: out of memory");
  return memory;
}
inline void release(void* memory) noexcept { ::operator delete(memory, allocation_alignment); }

inline void copy_to_device(void* to, const void* from, std::size_t bytes) {
  if (bytes != 0) std::memcpy(to, from, bytes);
}
inline void copy_to_host(void* to, const void* from, std::size_t bytes) { copy_to_device(to, from, bytes); }

#endif

}  // namespace detail::device_memory
TILEPOSE_NAMESPACE_END
