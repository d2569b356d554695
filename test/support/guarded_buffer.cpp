#include "support/guarded_buffer.hpp"

#include <algorithm>
#include <stdexcept>

#include "common/runtime.hpp"

#ifdef TILEPOSE_PLATFORM_EMULATOR
#include <sys/mman.h>
#include <unistd.h>
#endif

#if defined(TILEPOSE_PLATFORM_EMULATOR) && __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#elif !defined(ASAN_POISON_MEMORY_REGION)  // clang 22 has them for HIP
#define ASAN_POISON_MEMORY_REGION(start, size) static_cast<void>(0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) static_cast<void>(0)
#endif

namespace support {
namespace {

constexpr std::uint8_t guard_byte = 0xa7;

std::size_t gap_to_multiple(std::size_t size, std::size_t unit) { return (unit - size % unit) % unit; }

bool is_intact(std::uint8_t* band, std::size_t size) {
  bytes found(size);
  ASAN_UNPOISON_MEMORY_REGION(band, size);
  runtime::copy_to_host(found.data(), band, size);
  ASAN_POISON_MEMORY_REGION(band, size);
  return found == bytes(size, guard_byte);
}

}  // namespace

guarded_buffer::guarded_buffer(std::size_t size, placement where, [[maybe_unused]] role use) : size_(size) {
#ifdef TILEPOSE_PLATFORM_EMULATOR
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  lead_ = where.at_end ? gap_to_multiple(size, page) : where.offset;
  trail_ = gap_to_multiple(lead_ + size, page);
  const std::size_t usable = lead_ + size + trail_;
  const std::size_t fence = 16 * page;
  void* start = mmap(nullptr, usable + 2 * fence, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::runtime_error("guarded_buffer: mmap failed");
  region_ = static_cast<std::uint8_t*>(start) + fence;
  memory_.reset(start, [=](void* mapping) {
    ASAN_UNPOISON_MEMORY_REGION(static_cast<std::uint8_t*>(mapping) + fence, page);
    ASAN_UNPOISON_MEMORY_REGION(static_cast<std::uint8_t*>(mapping) + fence + usable - page, page);
    munmap(mapping, usable + 2 * fence);
  });
  if (mprotect(region_, usable, PROT_READ | PROT_WRITE) != 0) {
    throw std::runtime_error("guarded_buffer: mprotect failed");
  }
#else
  // While this lives the runtime keeps its pool of small blocks, which makes the allocations below far quicker.
  [[maybe_unused]] static void* const keeps_pool = runtime::allocate(1);
  const std::size_t band = use == role::output ? 512 : 0;
  lead_ = band + (where.at_end ? gap_to_multiple(size, 256) : where.offset);
  trail_ = band;
  memory_.reset(runtime::allocate(std::max<std::size_t>(lead_ + size + trail_, 1)), runtime::release);
  region_ = static_cast<std::uint8_t*>(memory_.get());
#endif
  runtime::fill(region_, guard_byte, lead_);
  runtime::fill(data() + size, guard_byte, trail_);
  ASAN_POISON_MEMORY_REGION(region_, lead_);
  ASAN_POISON_MEMORY_REGION(data() + size, trail_);
}

void guarded_buffer::write(std::size_t start, const bytes& contents) {
  runtime::copy_to_device(data() + start, contents.data(), contents.size());
}

bytes guarded_buffer::read(std::size_t start, std::size_t count) const {
  bytes contents(count);
  runtime::copy_to_host(contents.data(), data() + start, count);
  return contents;
}

bool guarded_buffer::guards_intact() const { return is_intact(region_, lead_) && is_intact(data() + size_, trail_); }

bool guards_are_poisoned() {
#if defined(__SANITIZE_ADDRESS__)
  return true;
#elif defined(__has_feature)
  return __has_feature(address_sanitizer);
#else
  return false;
#endif
}

std::size_t free_device_memory() { return runtime::free_memory(); }

}  // namespace support
