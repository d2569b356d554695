// Whether one job of a group writes memory that another uses. Jobs may share an input.
#pragma once

#include <algorithm>
#include <new>

#include "tilepose/core/move_problem.hpp"
#include "tilepose/core/status.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

/// Both ranges are empty for an empty job. Its two sides share no byte.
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

/// A strided tensor lies in the first `width` bytes of every `pitch`, counted from `phase`. Most tensors that
/// interleave, as the column ranges of a matrix do, can be told apart by that alone.
struct stripes {
  std::int64_t pitch, phase, width;  // a pitch of 0 says nothing

  [[nodiscard]] bool misses(const stripes& other) const {
    if (pitch == 0 || pitch != other.pitch) return false;
    const std::int64_t ahead = other.phase - phase + (other.phase < phase ? pitch : 0);
    return ahead >= width && pitch - ahead >= other.width;
  }
};

/// One side of a job.
struct used_range {
  byte_range bytes;
  std::size_t job;
  bool written;
  stripes pattern;
};

/// What check_jobs_are_apart asks about the gaps in jobs, answered for jobs that have none.
struct without_gaps {
  static stripes stripes_of(const used_range&) { return {}; }
  /// For two ranges that meet: null if they share no byte, or else the words for a message.
  static const char* clash(const used_range&, const used_range&) { return "overlaps"; }
};

/// Sets each of the first ranges against the second ones that begin inside it. Both lists are in address order, and
/// may be the same one.
template <class Gaps>
status check_ranges(const used_range* first, const used_range* first_end, const used_range* second,
                    const used_range* second_end, const Gaps& gaps) {
  for (; first != first_end; ++first) {
    while (second != second_end && (second == first || second->bytes.begin < first->bytes.begin)) ++second;
    for (const used_range* other = second; other != second_end && other->bytes.begin < first->bytes.end; ++other) {
      const char* const verdict = first->pattern.misses(other->pattern) ? nullptr : gaps.clash(*first, *other);
      if (verdict == nullptr) continue;
      return failure(status_code::buffers_overlap, "jobs[%zu] %s jobs[%zu] in memory that one of them writes",
                     greater(first->job, other->job), verdict, lesser(first->job, other->job));
    }
  }
  return {};
}

/// memory_of(i) is the job_memory of job i. Only a long list that is not in address order needs host memory.
template <class MemoryOf, class Gaps = without_gaps>
status check_jobs_are_apart(std::size_t count, MemoryOf memory_of, const Gaps& gaps = {}) {
  if (are_plainly_apart(count, memory_of)) return {};
  constexpr std::size_t jobs_on_the_stack = 128;
  used_range few[2 * jobs_on_the_stack];
  // Nothing here throws, and <memory> would slow the compiling of every call.
  used_range* const reads = count > jobs_on_the_stack ? new (std::nothrow) used_range[2 * count] : few;
  if (reads == nullptr) return failure(status_code::launch_failed, "out of memory while sorting %zu jobs", count);
  used_range* const writes = reads + count;
  std::size_t used = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const job_memory job = memory_of(i);
    if (job.out.begin == job.out.end) continue;
    reads[used] = {job.in, i, false, gaps.stripes_of({job.in, i, false, {}})};
    writes[used++] = {job.out, i, true, gaps.stripes_of({job.out, i, true, {}})};
  }
  for (used_range* const list : {reads, writes}) {
    std::sort(list, list + used,
              [](const used_range& a, const used_range& b) { return a.bytes.begin < b.bytes.begin; });
  }
  status verdict = check_ranges(writes, writes + used, writes, writes + used, gaps);
  if (verdict.ok()) verdict = check_ranges(writes, writes + used, reads, reads + used, gaps);
  if (verdict.ok()) verdict = check_ranges(reads, reads + used, writes, writes + used, gaps);
  if (reads != few) delete[] reads;
  return verdict;
}

}  // namespace detail
TILEPOSE_NAMESPACE_END
