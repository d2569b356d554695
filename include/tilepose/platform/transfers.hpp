// What the engines of distributed/ need of the runtime. Each function gives null, or the reason why it failed.
#pragma once

#include <cstdlib>
#include <cstring>
#include <memory>

#include "tilepose/platform/platform.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

using pinned_bytes = std::unique_ptr<unsigned char, void (*)(void*)>;

#ifndef TILEPOSE_PLATFORM_EMULATOR

inline const char* reason_for(TILEPOSE_DETAIL_VENDOR(Error_t) error) {
  return error == TILEPOSE_DETAIL_VENDOR(Success) ? nullptr : TILEPOSE_DETAIL_VENDOR(GetErrorString)(error);
}

inline const char* allocate_pinned(pinned_bytes& owner, std::size_t count) {
  void* memory = nullptr;
#ifdef TILEPOSE_PLATFORM_HIP
  const char* const error = reason_for(hipHostMalloc(&memory, count, hipHostMallocDefault));
  const auto release = [](void* bytes) { static_cast<void>(hipHostFree(bytes)); };
#else
  const char* const error = reason_for(cudaMallocHost(&memory, count));
  const auto release = [](void* bytes) { static_cast<void>(cudaFreeHost(bytes)); };
#endif
  if (error == nullptr) owner = pinned_bytes(static_cast<unsigned char*>(memory), release);
  return error;
}

// In the order of a stream. The plain calls wait for other devices, whose collectives may be waiting for this thread.
inline const char* queue_allocation(void*& memory, std::size_t bytes, stream_t stream) {
  return reason_for(TILEPOSE_DETAIL_VENDOR(MallocAsync)(&memory, bytes, stream));
}
inline void queue_release(void* memory, stream_t stream) {
  static_cast<void>(TILEPOSE_DETAIL_VENDOR(FreeAsync)(memory, stream));
}

/// Between any two kinds of memory.
inline const char* queue_copy(void* to, const void* from, std::size_t bytes, stream_t stream) {
  return reason_for(
      TILEPOSE_DETAIL_VENDOR(MemcpyAsync)(to, from, bytes, TILEPOSE_DETAIL_VENDOR(MemcpyDefault), stream));
}

inline const char* wait_for(stream_t stream) { return reason_for(TILEPOSE_DETAIL_VENDOR(StreamSynchronize)(stream)); }

#else

inline const char* allocate_pinned(pinned_bytes& owner, std::size_t count) {
  owner = pinned_bytes(static_cast<unsigned char*>(std::malloc(count)), std::free);
  return owner ? nullptr : "out of memory";
}

inline const char* queue_allocation(void*& memory, std::size_t bytes, stream_t) {
  memory = std::malloc(bytes);
  return memory != nullptr ? nullptr : "out of memory";
}
inline void queue_release(void* memory, stream_t) { std::free(memory); }

inline const char* queue_copy(void* to, const void* from, std::size_t bytes, stream_t) {
  std::memcpy(to, from, bytes);
  return nullptr;
}

inline const char* wait_for(stream_t) { return nullptr; }

#endif

}  // namespace detail
TILEPOSE_NAMESPACE_END
