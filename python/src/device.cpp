// The two things that the package asks of the GPU's runtime itself.
#include <tilepose/platform/runtime.hpp>

#include "typed.hpp"

namespace binding {

#ifdef TILEPOSE_PLATFORM_EMULATOR

device_scope::device_scope(int /*device*/) {}
device_scope::~device_scope() = default;
void synchronize(int /*device*/, stream_handle /*stream*/) {}

#else

using detail::device_memory::check;

device_scope::device_scope(int device) {
  int current = 0;
  check(TILEPOSE_DETAIL_VENDOR(GetDevice)(&current), "GetDevice");
  if (current == device) return;
  check(TILEPOSE_DETAIL_VENDOR(SetDevice)(device), "SetDevice");
  before_ = current;
}

device_scope::~device_scope() {
  if (before_) static_cast<void>(TILEPOSE_DETAIL_VENDOR(SetDevice)(*before_));
}

void synchronize(int device, stream_handle stream) {
  const device_scope on(device);
  check(TILEPOSE_DETAIL_VENDOR(StreamSynchronize)(stream_of(stream)), "StreamSynchronize");
}

#endif

}  // namespace binding
