// Whether one job of a group writes memory that another uses. Jobs may share an input.
#pragma once

#include <algorithm>
#include <new>

#include "tilepose/core/move_problem.hpp"
#include "tilepose/core/status.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Both ranges are empty for an empty job. They do not meet each other.
struct job_memory {
  byte_range in, out;
};

/// True if each job lies outside all that the jobs before it span, as in any list in address order.
template <class MemoryOf>
bool are_plainly_apart(std::size_t count, MemoryOf memory_of) {
  const auto extend = [](byte_range& hull, const byte_range& more) {
    hull = {lesser(hull.begin, more.begin), greater(hull.end, more.end)};
  };
  job_memory before{{UINTPTR_MAX, 0}, {UINTPTR_MAX, 0}};
  for (std::size_t i = 0; i < count; ++i) {
    const job_memory job = memory_of(i);
    if (job.out.begin == job.out.end) continue;
    if (job.out.meets(before.in) || job.out.meets(before.out) || job.in.meets(before.out)) return false;
    extend(before.in, job.in);
    extend(before.out, job.out);
  }
  return true;
}

struct used_range {
  byte_range bytes;
  std::size_t job;
  bool written;
};

/// In address order, a range can only clash with the one that reaches furthest among the earlier ones of each kind.
inline status sort_and_check(used_range* ranges, std::size_t count) {
  std::sort(ranges, ranges + count,
            [](const used_range& a, const used_range& b) { return a.bytes.begin < b.bytes.begin; });
  used_range read{};
  used_range written{};
  for (const used_range* next = ranges; next != ranges + count; ++next) {
    const used_range& other = next->written && read.bytes.end > written.bytes.end ? read : written;
    if (next->bytes.meets(other.bytes)) {
      return failure(status_code::buffers_overlap, "jobs[%zu] overlaps jobs[%zu] in memory that one of them writes",
                     greater(next->job, other.job), lesser(next->job, other.job));
    }
    used_range& furthest = next->written ? written : read;
    if (next->bytes.begin < next->bytes.end && next->bytes.end > furthest.bytes.end) furthest = *next;
  }
  return {};
}

/// memory_of(i) is the job_memory of job i. Only a long list that is not in address order needs host memory.
template <class MemoryOf>
status check_jobs_are_apart(std::size_t count, MemoryOf memory_of) {
  if (are_plainly_apart(count, memory_of)) return {};
  constexpr std::size_t jobs_on_the_stack = 128;
  used_range few[2 * jobs_on_the_stack];
  // Nothing here throws, and <memory> would slow the compiling of every call.
  used_range* const ranges = count > jobs_on_the_stack ? new (std::nothrow) used_range[2 * count] : few;
  if (ranges == nullptr) return failure(status_code::launch_failed, "out of memory while sorting %zu jobs", count);
  for (std::size_t i = 0; i < count; ++i) {
    ranges[2 * i] = {memory_of(i).in, i, false};
    ranges[2 * i + 1] = {memory_of(i).out, i, true};
  }
  const status verdict = sort_and_check(ranges, 2 * count);
  if (ranges != few) delete[] ranges;
  return verdict;
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
