// What the engines of distributed/ need of the runtime. Each function gives null, or the reason why it failed.
#pragma once

#include <cstdlib>
#include <cstring>
#include <memory>

#include "tilepose/platform/platform.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

using owned_bytes = std::unique_ptr<unsigned char, void (*)(void*)>;

enum class memory_kind { device, pinned_host };

#ifndef TILEPOSE_PLATFORM_EMULATOR

inline const char* reason_for(TILEPOSE_DETAIL_VENDOR(Error_t) error) {
  return error == TILEPOSE_DETAIL_VENDOR(Success) ? nullptr : TILEPOSE_DETAIL_VENDOR(GetErrorString)(error);
}

inline const char* allocate_bytes(owned_bytes& owner, std::size_t count, memory_kind kind) {
  void* memory = nullptr;
  const char* error = nullptr;
  void (*release)(void*) = nullptr;
  if (kind == memory_kind::device) {
    error = reason_for(TILEPOSE_DETAIL_VENDOR(Malloc)(&memory, count));
    release = [](void* bytes) { static_cast<void>(TILEPOSE_DETAIL_VENDOR(Free)(bytes)); };
  } else {
#ifdef TILEPOSE_PLATFORM_HIP
    error = reason_for(hipHostMalloc(&memory, count, hipHostMallocDefault));
    release = [](void* bytes) { static_cast<void>(hipHostFree(bytes)); };
#else
    error = reason_for(cudaMallocHost(&memory, count));
    release = [](void* bytes) { static_cast<void>(cudaFreeHost(bytes)); };
#endif
  }
  if (error == nullptr) owner = owned_bytes(static_cast<unsigned char*>(memory), release);
  return error;
}

/// Between any two kinds of memory.
inline const char* queue_copy(void* to, const void* from, std::size_t bytes, stream_t stream) {
  return reason_for(
      TILEPOSE_DETAIL_VENDOR(MemcpyAsync)(to, from, bytes, TILEPOSE_DETAIL_VENDOR(MemcpyDefault), stream));
}

inline const char* wait_for(stream_t stream) { return reason_for(TILEPOSE_DETAIL_VENDOR(StreamSynchronize)(stream)); }

#else

inline const char* allocate_bytes(owned_bytes& owner, std::size_t count, memory_kind) {
  owner = owned_bytes(static_cast<unsigned char*>(std::malloc(count)), std::free);
  return owner ? nullptr : "out of memory";
}

inline const char* queue_copy(void* to, const void* from, std::size_t bytes, stream_t) {
  std::memcpy(to, from, bytes);
  return nullptr;
}

inline const char* wait_for(stream_t) { return nullptr; }

#endif

}  // namespace detail
TILEPOSE_NAMESPACE_END
