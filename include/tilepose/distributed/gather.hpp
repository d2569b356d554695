// How an engine's ranks tell each other what they gave to set_up. A request travels as it is, faults included.
#pragma once

#include "tilepose/distributed/rank_plan.hpp"

TILEPOSE_DETAIL_COMPACT_BEGIN
namespace detail {

using request_words = std::vector<std::int64_t>;

template <class Request, class Visit>
void each_list(Request& request, Visit visit) {
  visit(request.extents);
  for (auto* box : {&request.held, &request.wanted}) {
    for (auto* list : {&box->begin, &box->end, &box->order, &box->strides}) visit(*list);
  }
}

/// The element size, and then each list's size and values.
inline request_words to_words(const rank_request& request) {
  request_words words{request.element_bytes};
  each_list(request, [&](const index_list& list) {
    words.push_back(static_cast<std::int64_t>(list.size()));
    words.insert(words.end(), list.begin(), list.end());
  });
  return words;
}

inline rank_request from_words(const std::int64_t* words) {
  rank_request request;
  request.element_bytes = *words++;
  each_list(request, [&](index_list& list) {
    list = index_list(words + 1, *words);
    words += 1 + lesser<std::int64_t>(*words, max_rank);
  });
  return request;
}

/// all_gather(mine, all) fills `all` with every rank's `mine`, in order, and returns a status.
template <class AllGather>
status gather_rank_plan(int ranks, int rank, const rank_request& request, AllGather all_gather,
                        std::optional<rank_plan>& plan) {
  request_words mine = to_words(request), all(ranks);
  if (status sizes = all_gather(request_words{static_cast<std::int64_t>(mine.size())}, all); !sizes.ok()) return sizes;
  mine.resize(*std::max_element(all.begin(), all.end()));
  all.resize(mine.size() * ranks);
  if (status requests = all_gather(mine, all); !requests.ok()) return requests;
  return make_rank_plan(ranks, rank, [&](int r) { return from_words(all.data() + r * mine.size()); }, plan);
}

/// `reason` is null, or that of a failure of the runtime.
inline status runtime_result(const char* action, const char* reason) {
  return reason == nullptr ? status() : failure(status_code::launch_failed, "%s failed: %s", action, reason);
}

}  // namespace detail
TILEPOSE_DETAIL_COMPACT_END
