// One rank's messages, and the pieces that it moves to pack and unpack them.
//
// The message from p to q holds what p's held box and q's wanted box have in common, densely. If that is one range of
// p's memory, it keeps p's order. Otherwise it has q's, so that it may be one range of q's. Both ranks can tell that
// from the two boxes. A rank whose messages are all such ranges skips the step.
#pragma once

#include <numeric>

#include "tilepose/core/maybe.hpp"
#include "tilepose/distributed/partition.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

enum class buffer_name { in, out, workspace };

/// A move_problem, merged as bytes, whose starts count from the buffers' pointers.
struct stored_piece {
  stored_piece(move_problem problem, buffer_name source, buffer_name target) : from(source), to(target) {
    problem.merge_as_bytes();
    in_offset = problem.in_start;
    out_offset = problem.out_start;
    axes.assign(problem.begin(), problem.end());
  }

  buffer_name from, to;
  std::int64_t in_offset, out_offset;
  std::vector<move_axis> axes;
};

/// From the sender's memory to the receiver's, with starts that count from their pointers.
inline maybe<move_problem> common_part(const partition& held, int sender, const partition& wanted, int receiver) {
  const box_axis* const from = held.axes_of(sender);
  const box_axis* const to = wanted.axes_of(receiver);
  const auto begin = [&](std::size_t k) { return greater(from[k].begin, to[k].begin); };
  const auto extent = [&](std::size_t k) { return lesser(from[k].end, to[k].end) - begin(k); };
  for (std::size_t k = 0; k < held.extents.size(); ++k) {
    if (extent(k) <= 0) return {};
  }
  const auto bytes = static_cast<int>(held.element_bytes);
  move_problem part(0, bytes, 0, bytes);
  for (std::size_t k = held.extents.size(); k-- > 0;) {
    part.in_start += (begin(k) - from[k].begin) * from[k].stride;
    part.out_start += (begin(k) - to[k].begin) * to[k].stride;
    part.add({extent(k), extent(k), from[k].stride, to[k].stride, 0});
  }
  return part;
}

inline bool has_dense_input(const move_problem& part) {
  move_problem by_input(0, 1, 0, part.in_bytes);
  for (const move_axis& axis : part) by_input.add({axis.extent, axis.extent, 0, axis.in_stride, 0});
  return by_input.contiguous_out_bytes() == part.elements() * part.in_bytes;
}

/// For each rank, in bytes.
struct message_places {
  std::vector<std::int64_t> counts, offsets;

  void lay_end_to_end() { std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), std::int64_t{0}); }
};

/// The messages that a rank sends, or those that it receives.
struct message_list : message_places {
  std::int64_t total = 0;
  bool is_in_order = true;  // then the offsets count from the tensor's pointer, and there are no pieces
  std::vector<stored_piece> pieces;

  [[nodiscard]] std::int64_t workspace_bytes() const { return is_in_order ? 0 : total; }
};

/// `start` is where the messages lie in the workspace, if they need it.
inline message_list list_messages(const partition& held, const partition& wanted, int rank, bool sends,
                                  std::int64_t start) {
  message_list list;
  list.counts.resize(held.ranks());
  list.offsets.resize(held.ranks());
  for (int peer = 0; peer < held.ranks(); ++peer) {
    const maybe<move_problem> part = common_part(held, sends ? rank : peer, wanted, sends ? peer : rank);
    if (!part || peer == rank) continue;
    const bool keeps_senders_order = has_dense_input(*part);
    const std::int64_t place = start + list.total;
    move_problem step(sends ? part->in_start : place, part->in_bytes, sends ? place : part->out_start, part->in_bytes);
    std::int64_t bytes = part->in_bytes;
    for (move_axis axis : *part) {
      const std::int64_t in_message = keeps_senders_order ? axis.in_stride : bytes;
      (sends ? axis.out_stride : axis.in_stride) = in_message;
      list.is_in_order &= axis.in_stride == axis.out_stride;
      step.add(axis);
      bytes *= axis.extent;
    }
    list.pieces.emplace_back(step, sends ? buffer_name::in : buffer_name::workspace,
                             sends ? buffer_name::workspace : buffer_name::out);
    list.counts[peer] = bytes;
    list.offsets[peer] = sends ? part->in_start : part->out_start;
    list.total += bytes;
  }
  if (list.is_in_order) {
    list.pieces.clear();
  } else {
    list.lay_end_to_end();
  }
  return list;
}

struct routes {
  /// The workspace holds the messages to send, and then those that arrive.
  static constexpr std::int64_t alignment = 256;

  routes(const partition& held, const partition& wanted, int rank)
      : sent(list_messages(held, wanted, rank, true, 0)),
        received_start(round_up(sent.workspace_bytes(), alignment)),
        received(list_messages(held, wanted, rank, false, received_start)) {
    // The rank's own share joins a step that runs anyway.
    message_list& step = sent.is_in_order && !received.is_in_order ? received : sent;
    if (const maybe<move_problem> own = common_part(held, rank, wanted, rank))
      step.pieces.emplace_back(*own, buffer_name::in, buffer_name::out);
  }

  [[nodiscard]] std::int64_t workspace_bytes() const {
    return received.is_in_order ? sent.workspace_bytes() : received_start + received.total;
  }

  message_list sent;
  std::int64_t received_start;
  message_list received;
};

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
