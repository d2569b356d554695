// Cooperative fibers: one per emulated GPU thread.
#pragma once

#include "tilepose/platform/gpu.hpp"

#if defined(TILEPOSE_PLATFORM_EMULATOR)
#include <sys/mman.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

// swapcontext makes a system call per switch, so x86-64 has a switch of its own.
#if defined(__x86_64__) && defined(__ELF__) && !defined(TILEPOSE_DETAIL_UCONTEXT)
#define TILEPOSE_DETAIL_OWN_SWITCH 1
#else
#include <ucontext.h>
#endif

#if defined(__SANITIZE_ADDRESS__)
#define TILEPOSE_DETAIL_ASAN 1
#elif defined(__has_feature)
#if __has_feature(address_sanitizer)
#define TILEPOSE_DETAIL_ASAN 1
#endif
#endif
#if defined(TILEPOSE_DETAIL_ASAN)
#include <sanitizer/asan_interface.h>
#endif

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

[[noreturn]] __attribute__((format(printf, 1, 2))) inline void emulator_stop(const char* format, ...) {
  std::fputs("tilepose emulator: ", stderr);
  std::va_list values;
  va_start(values, format);
  std::vfprintf(stderr, format, values);
  va_end(values);
  std::fputc('\n', stderr);
  std::abort();
}

#if defined(TILEPOSE_DETAIL_OWN_SWITCH)
/// Pushes the callee-saved registers, stores the stack pointer, and resumes the other stack. It has no frame, so
/// no compiler flag may add code to it.
__attribute__((naked, noinline, no_instrument_function, no_stack_protector)) inline void switch_stack(
    void** /*save*/, void* /*resume*/) {
  asm("push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15;"
      "mov %rsp, (%rdi); mov %rsi, %rsp;"
      "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret");
}
#endif

class fiber {
 public:
  /// Stands for the calling host thread, unless it is given a stack.
  fiber() = default;

  /// `entry` starts at the first switch to this fiber. It calls arrive() first and never returns.
  /// False if there is no memory for the stack.
  [[nodiscard]] bool make_stack(void (*entry)(), unsigned number) {
    void* const mapped = mmap(nullptr, mapping_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped == MAP_FAILED) return false;
    mapping_ = mapped;
    if (mprotect(mapping_, guard_bytes, PROT_NONE) != 0) return false;
    char* const bottom = static_cast<char*>(mapping_) + guard_bytes;
    stack_ = bottom;
    stack_bytes_ = mapping_bytes - guard_bytes - std::size_t{number % 64} * 192;  // staggered over the cache's sets
#if defined(TILEPOSE_DETAIL_OWN_SWITCH)
    void** const top = reinterpret_cast<void**>(bottom + stack_bytes_);
    top[-2] = reinterpret_cast<void*>(entry);
    context_ = static_cast<void*>(top - 8);
#else
    getcontext(&context_);
    context_.uc_stack.ss_sp = bottom;
    context_.uc_stack.ss_size = stack_bytes_;
    makecontext(&context_, entry, 0);
#endif
    return true;
  }

  fiber(const fiber&) = delete;
  fiber& operator=(const fiber&) = delete;

  ~fiber() {
    if (mapping_ == nullptr) return;
#if defined(TILEPOSE_DETAIL_ASAN)
    ASAN_UNPOISON_MEMORY_REGION(stack_, stack_bytes_);
#endif
    munmap(mapping_, mapping_bytes);
  }

  /// Suspends this fiber, which is running, until `other` switches back.
  void switch_to(fiber& other) {
#if defined(TILEPOSE_DETAIL_ASAN)
    __sanitizer_start_switch_fiber(&fake_stack_, other.stack_, other.stack_bytes_);
#endif
#if defined(TILEPOSE_DETAIL_OWN_SWITCH)
    switch_stack(&context_, other.context_);
#else
    swapcontext(&context_, &other.context_);
#endif
    arrive(other);
  }

  /// Tells AddressSanitizer that this fiber runs again, and learns where the stack of `from` is.
  void arrive([[maybe_unused]] fiber& from) {
#if defined(TILEPOSE_DETAIL_ASAN)
    __sanitizer_finish_switch_fiber(fake_stack_, &from.stack_, &from.stack_bytes_);
#endif
  }

 private:
  static constexpr std::size_t guard_bytes = 64 << 10;
  static constexpr std::size_t mapping_bytes = 512 << 10;

  void* mapping_ = nullptr;
  const void* stack_ = nullptr;
  std::size_t stack_bytes_ = 0;
#if defined(TILEPOSE_DETAIL_ASAN)
  void* fake_stack_ = nullptr;
#endif
#if defined(TILEPOSE_DETAIL_OWN_SWITCH)
  void* context_ = nullptr;
#else
  ucontext_t context_{};
#endif
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
#endif
