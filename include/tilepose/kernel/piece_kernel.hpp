// Many pieces in one launch. Each has a kernel object of its own, all of one type, and they travel in the arguments.
//
// Pieces of one tensor share its sectors, so they advance together. The grid is a number of rounds, and in each round
// every piece has a few slots. With pieces of 4, 2 and 5 blocks, in two rounds:
//
//     slot       0  1  2  3  4  5
//     round 0    a0 a1 b0 c0 c1 c2
//     round 1    a2 a3 b1 c3 c4 --      the last block has nothing to do
#pragma once

#include "tilepose/kernel/tile_grid.hpp"
#include "tilepose/kernel/tile_kernel.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

struct piece_list {
  static constexpr int capacity = 35;
  static constexpr std::uint32_t most_blocks = 0xffff;  // of one piece
  static constexpr std::uint32_t slot_shift = 16;
  static constexpr int most_words = 487;  // of records: all that the arguments leave

  std::uint32_t count;
  /// A record is a kernel object, cut off after the last axis that its walk uses.
  std::uint32_t record_words;
  /// A piece's first slot, above the number of its blocks. One more entry ends the last piece's slots.
  std::uint32_t entries[capacity + 1];

  [[nodiscard]] bool is_full(std::uint32_t room) const {
    return count == capacity || (count + 1) * record_words > room;
  }

  /// Gives the pieces their slots, once each entry holds its blocks. Returns how many a round has.
  std::uint32_t deal_slots(std::uint32_t rounds) {
    std::uint32_t slots = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
      const std::uint32_t own = divide_up(entries[i], rounds);
      entries[i] |= slots << slot_shift;
      slots += own;
    }
    entries[count] = slots << slot_shift;
    return slots;
  }

  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t first_slot(std::uint32_t piece) const {
    return entries[piece] >> slot_shift;
  }
  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t piece_in(std::uint32_t slot) const {
    std::uint32_t low = 0;
    for (std::uint32_t high = count; high - low > 1;) {
      const std::uint32_t middle = (low + high) / 2;
      (first_slot(middle) <= slot ? low : high) = middle;
    }
    return low;
  }
};

/// A launch_turn whose blocks count from the start of one piece.
class piece_turn : public launch_turn {
 public:
  TILEPOSE_DEVICE piece_turn(const launch_turn& whole, std::uint32_t own) : launch_turn(whole), block_(own) {}
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): kernels take their turn as a template argument
  [[nodiscard]] TILEPOSE_DEVICE std::uint32_t block() const { return block_; }

 private:
  std::uint32_t block_;
};

template <class Kernel>
inline constexpr int room_for_records = piece_list::most_words;
/// The tile API reads blockDim, which on AMD adds 256 bytes to the arguments.
template <class T, class Policy, edges Edges>
inline constexpr int room_for_records<tile_kernel<T, Policy, Edges>> = piece_list::most_words - 32;

/// `Kernel` moves bits, so it reads nothing that lies after its walk.
template <class Kernel>
struct piece_kernel {
  using storage = typename Kernel::storage;
  static constexpr int threads = Kernel::threads;
  static constexpr const char* name = "pieces";

  tile_grid grid;  // a matrix is a round, and its tiles are the slots
  piece_list pieces;
  std::uint64_t records[room_for_records<Kernel>];

  TILEPOSE_DEVICE void operator()(const launch_turn& turn) const { move(turn); }
  template <class Storage>
  TILEPOSE_DEVICE void operator()(Storage& shared, const launch_turn& turn) const {
    move(turn, shared);
  }

 private:
  template <class... Storage>
  TILEPOSE_DEVICE void move(const launch_turn& turn, Storage&... shared) const {
    const tile_place place = grid.place(turn);
    const std::uint32_t piece = pieces.piece_in(for_each_lane(place.i));
    const std::uint32_t first = pieces.first_slot(piece);
    const std::uint32_t block = place.matrix * (pieces.first_slot(piece + 1) - first) + place.i - first;
    // A grid in which no block waits would not hold up the kernel after it, and a launch may have only idle ones.
    if (block >= (pieces.entries[piece] & piece_list::most_blocks)) return wait_for_earlier_kernels();
    const auto& kernel = *reinterpret_cast<const Kernel*>(records + piece * pieces.record_words);
    kernel(shared..., piece_turn(turn, block));
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
