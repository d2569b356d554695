// Times grouped_permute beside one call on the whole, one rank's pack and unpack beside a copy, and the set-up. It
// prints CSV. The emulator takes small tensors, where only the checks mean anything.
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <random>
#include <string>
#include <tilepose/distributed.hpp>
#include <tilepose/tilepose.hpp>

#include "distributed/field.hpp"
#include "distributed/piece_kernels.hpp"
#include "stopwatch.hpp"

namespace {

using namespace tile_benchmark;
namespace distributed = tilepose::distributed;
using tilepose::index_list;
using bytes = tilepose::device_buffer<std::uint8_t>;
using job = tilepose::permute_job<void>;

/// Enough buffers of this size that the cache serves none of them.
std::vector<bytes> cold_buffers(std::size_t size, std::size_t typical_size) {
  std::vector<bytes> all;
  do {
    all.emplace_back(size);
  } while (!runtime::is_emulated && all.size() * typical_size < std::size_t{200} << 20);
  return all;
}

void print(const std::string& name, const char* measure, double ms, const char* reference, double reference_ms) {
  std::printf("%s,%s,%s,%.2f,%s,%.2f,%.3f\n", runtime::device_name().c_str(), name.c_str(), measure, 1000 * ms,
              reference, 1000 * reference_ms, reference_ms / ms);
}

void expect(bool right, const std::string& name) {
  if (!right) throw std::runtime_error("wrong result: " + name);
}

index_list dense_strides(const index_list& extents, const index_list& order, std::int64_t stride) {
  index_list strides = extents;
  for (std::size_t i = order.size(); i-- > 0; stride *= extents[order[i]]) strides[order[i]] = stride;
  return strides;
}

/// A tensor [z][y][x] whose x is cut at `cuts`. Each piece is packed densely, with its axes in `order`.
struct group_case {
  std::string name;
  index_list extents;
  int element_bytes;
  index_list order;
  std::vector<std::int64_t> cuts;

  [[nodiscard]] std::size_t bytes_before(std::int64_t x) const { return extents[0] * extents[1] * x * element_bytes; }

  [[nodiscard]] std::vector<job> jobs(std::uint8_t* whole, std::uint8_t* packed, bool packs) const {
    std::vector<job> all;
    for (std::size_t i = 1; i < cuts.size(); ++i) {
      const index_list own{extents[0], extents[1], cuts[i] - cuts[i - 1]};
      const tilepose::raw_view<void> part{whole + (cuts[i - 1] * element_bytes), element_bytes, own,
                                          dense_strides(extents, {0, 1, 2}, element_bytes)};
      const tilepose::raw_view<void> piece{packed + bytes_before(cuts[i - 1]), element_bytes, own,
                                           dense_strides(own, order, element_bytes)};
      const tilepose::raw_view<void>& in = packs ? part : piece;
      all.push_back({{in.data, element_bytes, own, in.strides}, packs ? piece : part, {0, 1, 2}});
    }
    return all;
  }
};

void time_group(const group_case& c, tilepose::stream_t stream) {
  const field::part field(c.extents, c.element_bytes, {{0, 0, 0}, c.extents, {0, 1, 2}});
  const int repeats = runtime::is_emulated ? 1 : 200;
  constexpr std::size_t shift = 256;  // a call whose pointers are new is checked and planned anew
  std::vector<bytes> wholes = cold_buffers(field.bytes() + (repeats * shift), field.bytes());
  std::vector<bytes> packed = cold_buffers(field.bytes() + (repeats * shift), field.bytes());
  for (bytes& whole : wholes) field.fill(whole.data());
  group_case uncut = c;
  uncut.cuts = {0, c.extents[2]};
  const stopwatch watch(stream, runtime::is_emulated ? 1 : 5, 1);
  for (const bool packs : {true, false}) {
    std::vector<call> grouped, single;
    for (std::size_t i = 0; i < wholes.size(); ++i) {
      grouped.emplace_back([=, jobs = c.jobs(wholes[i].data(), packed[i].data(), packs)] {
        throw_if_failed(tilepose::grouped_permute(jobs, stream));
      });
      single.emplace_back([=, one = uncut.jobs(wholes[i].data(), packed[i].data(), packs)[0]] {
        namespace detail = tilepose::detail;  // as permute does, with the kernels that are already built
        throw_if_failed(detail::run_permute(detail::argument_of(one.in), detail::argument_of(one.out), one.axes,
                                            {detail::tables_for_pieces<void>().alone}, detail::call_options(stream)));
      });
    }
    const std::string name = c.name + (packs ? " pack" : " unpack");
    if (!packs) runtime::fill(wholes[0].data(), 0, field.bytes(), stream);
    grouped[0]();
    expect(field.is_in(wholes[0].data()), name);
    for (std::size_t i = 1; i < c.cuts.size(); ++i) {
      const distributed::box piece{{0, 0, c.cuts[i - 1]}, {c.extents[0], c.extents[1], c.cuts[i]}, c.order};
      expect(field::part(c.extents, c.element_bytes, piece).is_in(packed[0].data() + c.bytes_before(c.cuts[i - 1])),
             name);
    }
    const auto compare = [&](const char* measure, const auto& time) {
      const double whole_ms = time(single);
      print(name, measure, time(grouped), "one call", whole_ms);
    };
    compare("cold", [&](const std::vector<call>& calls) { return watch.from_graph(calls); });
    compare("warm", [&](const std::vector<call>& calls) { return watch.from_graph({calls[0]}); });
    const auto queued = [&](const std::vector<call>& calls) {
      std::size_t turn = 0;
      return stopwatch(stream, runtime::is_emulated ? 1 : 5, repeats).on_stream([&] {
        calls[turn++ % calls.size()]();
      });
    };
    compare("cold without a graph", queued);
    compare("warm without a graph", [&](const std::vector<call>& calls) { return queued({calls[0]}); });

    const std::vector<job> first = c.jobs(wholes[0].data(), packed[0].data(), packs);
    const call shifted = [&, jobs = first, turn = 0]() mutable {
      const std::size_t by = ++turn % repeats * shift;
      for (std::size_t i = 0; i < jobs.size(); ++i) {
        jobs[i].in.data = static_cast<const std::uint8_t*>(first[i].in.data) + by;
        jobs[i].out.data = static_cast<std::uint8_t*>(first[i].out.data) + by;
      }
      throw_if_failed(tilepose::grouped_permute(jobs, stream));
    };
    print(name, "warm with new pointers", queued({shifted}), "one call", queued({single[0]}));
    grouped[0]();  // puts the pieces back where unpacking expects them
  }
}

void time_groups(tilepose::stream_t stream) {
  constexpr int pieces = 32;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same cases in each run
  // Pencils of a cube on 32 x 32 ranks, and two whose short sides are powers of two.
  const std::pair<index_list, int> tensors[] = {
      {{40, 41, 1290}, 8}, {{51, 50, 1625}, 4}, {{64, 32, 1000}, 8}, {{64, 64, 1000}, 4}, {{64, 65, 2047}, 2}};
  for (const auto& [extents, element_bytes] : tensors) {
    for (const bool balanced : {true, false}) {
      for (const index_list& order : {index_list{0, 1, 2}, index_list{0, 2, 1}, index_list{2, 1, 0}}) {
        const std::int64_t width = extents[2], spread = balanced ? 0 : width / pieces * 3 / 8;
        group_case c{"", runtime::is_emulated ? index_list{2, 3, width} : extents, element_bytes, order, {0}};
        for (int i = 1; i < pieces; ++i)
          c.cuts.push_back((i * width / pieces) + (random() % (2 * spread + 1)) - spread);
        c.cuts.push_back(width);
        c.name = std::to_string(c.extents[0]) + "x" + std::to_string(c.extents[1]) + "x" + std::to_string(width) +
                 " of " + std::to_string(element_bytes) + (balanced ? " B balanced " : " B random ");
        for (const std::int64_t axis : order) c.name += "zyx"[axis];
        time_group(c, stream);
      }
    }
  }
}

struct layout {
  index_list grid, order;
};

distributed::redistribution plan_for(const index_list& extents, int element_bytes,
                                     const std::vector<distributed::box>& held,
                                     const std::vector<distributed::box>& wanted, int rank) {
  distributed::redistribution plan;
  throw_if_failed(plan.set_up(extents, element_bytes, held, wanted, rank));
  return plan;
}

std::vector<distributed::box> boxes_of(const index_list& extents, const layout& cut) {
  std::int64_t ranks = 1;
  for (const std::int64_t parts : cut.grid) ranks *= parts;
  std::vector<distributed::box> boxes;
  boxes.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) boxes.push_back(distributed::pencil(extents, cut.grid, rank, cut.order));
  return boxes;
}

/// One rank's steps. For the check, its peers pack on the same GPU, one after another.
void time_rank(const std::string& name, const index_list& extents, int element_bytes, const layout& from,
               const layout& to, tilepose::stream_t stream) {
  const std::vector<distributed::box> held = boxes_of(extents, from), wanted = boxes_of(extents, to);
  const int rank = static_cast<int>(held.size()) / 3;
  const distributed::redistribution plan = plan_for(extents, element_bytes, held, wanted, rank);
  const field::part source(extents, element_bytes, held[rank]), result(extents, element_bytes, wanted[rank]);
  const std::size_t size = plan.workspace_bytes(), tensor_bytes = std::max(source.bytes(), result.bytes());
  std::vector<bytes> ins = cold_buffers(tensor_bytes, tensor_bytes), outs = cold_buffers(tensor_bytes, tensor_bytes);
  std::vector<bytes> works = cold_buffers(size, tensor_bytes);
  for (bytes& in : ins) source.fill(in.data());

  auto* const inbox = static_cast<std::uint8_t*>(plan.receive_buffer(outs[0].data(), works[0].data()));
  std::int64_t received = 0;
  throw_if_failed(plan.pack(ins[0].data(), outs[0].data(), works[0].data(), size));
  for (int peer = 0; peer < static_cast<int>(held.size()); ++peer) {
    received += plan.receive_counts()[peer];
    if (plan.receive_counts()[peer] == 0) continue;
    const distributed::redistribution other = plan_for(extents, element_bytes, held, wanted, peer);
    const field::part theirs(extents, element_bytes, held[peer]);
    bytes in(theirs.bytes()), out(field::part(extents, element_bytes, wanted[peer]).bytes()),
        work(other.workspace_bytes());
    theirs.fill(in.data());
    throw_if_failed(other.pack(in.data(), out.data(), work.data(), work.size()));
    runtime::copy_async(
        inbox + plan.receive_offsets()[peer],
        static_cast<const std::uint8_t*>(other.send_buffer(in.data(), work.data())) + other.send_offsets()[rank],
        plan.receive_counts()[peer]);
    runtime::synchronize();
  }
  throw_if_failed(plan.unpack(ins[0].data(), outs[0].data(), works[0].data(), size));
  expect(result.is_in(outs[0].data()), name);

  const bool packs = plan.send_buffer(ins[0].data(), works[0].data()) != ins[0].data();
  const bool unpacks = inbox != outs[0].data();
  const auto in_turns = [&](const std::function<void(std::size_t)>& step) {
    std::size_t turn = 0;
    return stopwatch(stream, runtime::is_emulated ? 1 : 7, runtime::is_emulated ? 1 : 12).on_stream([&] {
      step(turn++ % ins.size());
    });
  };
  const auto report = [&](const char* measure, std::size_t moved, const std::function<void(std::size_t)>& step) {
    const double copy_ms =
        in_turns([&](std::size_t i) { runtime::copy_async(outs[i].data(), ins[i].data(), moved, stream); });
    print(name, measure, in_turns(step), "a copy", copy_ms);
  };
  // The rank's own share goes with the first step that runs.
  if (packs) {
    report("pack", source.bytes(), [&](std::size_t i) {
      throw_if_failed(plan.pack(ins[i].data(), outs[i].data(), works[i].data(), size, stream));
    });
  }
  if (unpacks) {
    report("unpack", packs ? received : result.bytes(), [&](std::size_t i) {
      throw_if_failed(plan.unpack(ins[i].data(), outs[i].data(), works[i].data(), size, stream));
    });
  }
}

void time_ranks(tilepose::stream_t stream) {
  const auto both_ways = [&](const std::string& name, const index_list& extents, int element_bytes, const layout& a,
                             const layout& b) {
    time_rank(name, extents, element_bytes, a, b, stream);
    time_rank(name + " back", extents, element_bytes, b, a, stream);
  };
  for (const std::int64_t side : {1024, 1001}) {
    const std::int64_t n = runtime::is_emulated ? side / 64 : side;
    for (const auto& [p, q] : {std::pair{2, 4}, std::pair{8, 8}}) {
      const std::string name = std::to_string(n) + "^3 on " + std::to_string(p) + "x" + std::to_string(q);
      both_ways(name + " x to y", {n, n, n}, 8, {{p, q, 1}, {0, 1, 2}}, {{p, 1, q}, {0, 2, 1}});
      both_ways(name + " y to z", {n, n, n}, 8, {{p, 1, q}, {0, 2, 1}}, {{1, p, q}, {1, 2, 0}});
      both_ways(name + " x to y in one order", {n, n, n}, 8, {{p, q, 1}, {0, 1, 2}}, {{p, 1, q}, {0, 1, 2}});
    }
  }
  // [batch][token][head][channel], from a slice of the tokens to a slice of the heads.
  const std::int64_t tokens = runtime::is_emulated ? 16 : 8 * 8192;
  for (const auto& [batch, heads] : {std::pair{1, 32}, std::pair{2, 64}}) {
    const std::string name = "attention " + std::to_string(batch) + "x" + std::to_string(heads) + " heads";
    both_ways(name, {batch, tokens, heads, 128}, 2, {{1, 8, 1, 1}, {0, 1, 2, 3}}, {{1, 1, 8, 1}, {0, 1, 2, 3}});
    both_ways(name + " to BHSD", {batch, tokens, heads, 128}, 2, {{1, 8, 1, 1}, {0, 1, 2, 3}},
              {{1, 1, 8, 1}, {0, 2, 1, 3}});
  }
}

/// From slabs to slabs, where a rank has a message for every other.
void time_set_up() {
  const index_list extents{1 << 14, 1 << 14, 64};
  for (const int ranks : {1024, 4096, 16384}) {
    const int count = runtime::is_emulated ? ranks / 64 : ranks;
    const auto held = boxes_of(extents, {{count, 1, 1}, {0, 1, 2}}),
               wanted = boxes_of(extents, {{1, count, 1}, {2, 1, 0}});
    std::vector<double> times(5);
    for (double& time : times) {
      const auto start = std::chrono::steady_clock::now();
      plan_for(extents, 8, held, wanted, count / 3);
      time = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    }
    std::printf("the host,%d ranks,set-up,%.0f,,,\n", count, common::median(times));
  }
}

}  // namespace

int main() try {
  const runtime::stream stream;
  std::puts("device,case,measure,microseconds,reference,reference_microseconds,share");
  time_groups(stream.get());
  time_ranks(stream.get());
  time_set_up();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
