// Reductions over blocks of a tile, such as its rows, its columns, runs along them, or all of it, and the way back.
//
//     tile          cells           results         broadcast
//     a a b b       a b                             R R R R
//     c c d d  -->  c d   ------>   R = a+b   -->   S S S S      blocks of 1 x 4, with 2 elements to a vector
//               registers  shared   S = c+d  shared
//
// Each result is made once and has one owner, so what follows from it, such as a scale, is also worked out once.
#pragma once

#include "tilepose/block/register_tile.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

template <class Map, int Rows, int Cols>
struct reduction_layout {
  static_assert(Rows > 0 && Cols > 0 && Map::rows % greater(Rows, 1) == 0 && Map::cols % greater(Cols, 1) == 0,
                "tilepose: make each side of the tile a multiple of the same side of a reduction's blocks");

  using map = Map;
  static constexpr int block_rows = Rows;
  static constexpr int block_cols = Cols;
  static constexpr int results_down = Map::rows / Rows;
  static constexpr int results_across = Map::cols / Cols;
  static constexpr int results = results_down * results_across;

  // A cell is as much of a block as one thread holds in one piece.
  static constexpr int cell_rows = alignment_of(Rows, Map::rows_together);
  static constexpr int cell_cols = alignment_of(Cols, Map::patch_cols);
  static constexpr int cells_across = Map::cols / cell_cols;
  static constexpr int cells = Map::rows / cell_rows * cells_across;
  static constexpr int cells_per_result = cells / results;

  /// Where threads outnumber results, so many lanes share the cells of one. The first is its owner.
  static constexpr int team = lesser(alignment_of(cells_per_result | Map::threads, least_wave_size),
                                     1 << floor_log2(greater(Map::threads / results, 1)));
  static constexpr int results_per_thread = divide_up(results * team, Map::threads);

  TILEPOSE_DEVICE static unsigned cell_at(unsigned row, unsigned col) {
    return row / cell_rows * cells_across + col / cell_cols;
  }
  TILEPOSE_DEVICE static unsigned result_at(unsigned row, unsigned col) {
    return row / Rows * results_across + col / Cols;
  }

  /// Cell `n` of a result's block, counted row by row.
  TILEPOSE_DEVICE static unsigned cell_of(unsigned result, unsigned n) {
    constexpr unsigned across = Cols / cell_cols;
    return cell_at(result / results_across * Rows, result % results_across * Cols) + n / across * cells_across +
           n % across;
  }

  /// The result that this thread works on in a turn. It may be past the last. The remainder changes nothing, but it
  /// tells the compiler which bits the turns share.
  TILEPOSE_DEVICE static unsigned result_in(int turn) {
    return (turn * Map::threads + thread_rank() % Map::threads) / team;
  }
  TILEPOSE_DEVICE static bool owns_result_in(int turn) {
    return thread_rank() % team == 0 && ((turn + 1) * Map::threads <= results * team || result_in(turn) < results);
  }

  /// Calls body(turn, row, col) for each result that this thread owns.
  template <class Body>
  TILEPOSE_DEVICE static void each_owned(Body body) {
    TILEPOSE_DETAIL_UNROLL
    for (int turn = 0; turn < results_per_thread; ++turn) {
      const unsigned result = result_in(turn);
      if (owns_result_in(turn))
        body(turn, static_cast<int>(result / results_across), static_cast<int>(result % results_across));
    }
  }
};

template <class Value, class Layout>
struct reduction_memory {
  static_assert(is_power_of_two(sizeof(Value)) && sizeof(Value) <= 16,
                "tilepose: a reduction's value must have 1, 2, 4, 8 or 16 bytes");

  alignas(widest_access) unit<sizeof(Value)> cells[Layout::cells];
  alignas(widest_access) unit<sizeof(Value)> results[Layout::results];
};

/// One value for each block of a tile. Rows and columns count blocks.
template <class T, class Layout>
struct reduced_tile {
  static constexpr int rows = Layout::results_down;
  static constexpr int cols = Layout::results_across;

  packet<sizeof(T)> values[Layout::results_per_thread];

  /// Calls visitor(value, row, col) for each result that this thread owns.
  template <class Visitor>
  TILEPOSE_DEVICE void visit(Visitor visitor) const {
    Layout::each_owned([&](int turn, int row, int col) { visitor(from_packet<T>(values[turn]), row, col); });
  }

  /// The results of function(value, row, col), converted to `To`.
  template <class To = T, class Function>
  [[nodiscard]] TILEPOSE_DEVICE reduced_tile<To, Layout> map(Function function) const {
    reduced_tile<To, Layout> result{};
    Layout::each_owned([&](int turn, int row, int col) {
      result.values[turn] = to_packet(cast_result<To>(function(from_packet<T>(values[turn]), row, col)));
    });
    return result;
  }

  /// The tile that has, in each element, the result of that element's block.
  template <class Value>
  [[nodiscard]] TILEPOSE_DEVICE auto broadcast(reduction_memory<Value, Layout>& shared) const {
    static_assert(sizeof(T) <= sizeof(Value), "tilepose: these results are larger than their reduce_storage's value");
    visit([&](const T& value, int row, int col) {
      store_shared(shared.results + (row * Layout::results_across + col), to_packet(value));
    });
    __syncthreads();
    packet<sizeof(T)> cell[Layout::map::patch_cols];
    return detail::tile_made_of<T, typename Layout::map>([&](int v, int i, int row, int col) {
      if (v % Layout::cell_rows == 0 && i % Layout::cell_cols == 0) {
        cell[i / Layout::cell_cols] = load_shared<sizeof(T)>(shared.results + Layout::result_at(row, col));
      }
      return from_packet<T>(cell[i / Layout::cell_cols]);
    });
  }
};

/// Calls visitor(value, first, below) for each owned result, which is `below` rows under this thread's first. That is a
/// constant, and shares no bit with `first.row`.
template <class T, class Layout, class Visitor>
TILEPOSE_DEVICE void visit_from_first(const reduced_tile<T, Layout>& tile, Visitor visitor) {
  constexpr int per_turn = Layout::map::threads / Layout::team, cols = Layout::results_across;
  static_assert(is_power_of_two(per_turn) && per_turn % cols == 0);
  const unsigned result = Layout::result_in(0);
  const position first{static_cast<int>(result / cols), static_cast<int>(result % cols)};
  Layout::each_owned(
      [&](int turn, int, int) { visitor(from_packet<T>(tile.values[turn]), first, turn * per_turn / cols); });
}

/// Converts the elements to `Value`, and joins those of each block with combine(a, b), which is associative and
/// commutative. The order is the same in every run.
///
/// All threads of the block call this and `broadcast` together. The two may take turns on one storage. Between any
/// other two uses of it, put a __syncthreads().
template <class T, class Map, class Combine, class Value, class Layout>
TILEPOSE_DEVICE reduced_tile<Value, Layout> reduce_blocks(const mapped_tile<T, Map>& tile, Combine combine,
                                                          reduction_memory<Value, Layout>& shared) {
  static_assert(std::is_same_v<Map, typename Layout::map>, "tilepose: this reduce_storage is for another type of tile");
  using bits = packet<sizeof(Value)>;
  const auto joined = [&](const bits& a, const bits& b) {
    return to_packet(cast_result<Value>(combine(from_packet<Value>(a), from_packet<Value>(b))));
  };

  detail::each_vector<Map>([&](int v, int row, int col) {
    if (v % Layout::cell_rows != 0) return;
    TILEPOSE_DETAIL_UNROLL
    for (int first = 0; first < Map::patch_cols; first += Layout::cell_cols) {
      bits cell{};
      TILEPOSE_DETAIL_UNROLL
      for (int n = 0; n < Layout::cell_rows * Layout::cell_cols; ++n) {
        const T element = detail::element_of(tile, v + n / Layout::cell_cols, first + n % Layout::cell_cols);
        const bits value = to_packet(cast_result<Value>(element));
        cell = n == 0 ? value : joined(cell, value);
      }
      store_shared(shared.cells + Layout::cell_at(row, col + first), cell);
    }
  });
  __syncthreads();

  constexpr int share = Layout::cells_per_result / Layout::team;
  constexpr int run = alignment_of(share | Layout::block_cols / Layout::cell_cols, 16 / sizeof(Value));
  const unsigned member = thread_rank() % Layout::team;
  reduced_tile<Value, Layout> reduced{};
  TILEPOSE_DETAIL_UNROLL
  for (int turn = 0; turn < Layout::results_per_thread; ++turn) {
    const unsigned result = lesser(Layout::result_in(turn), Layout::results - 1);
    bits& total = reduced.values[turn];
    TILEPOSE_DETAIL_UNROLL
    for (int first = 0; first < share; first += run) {  // a run of cells is one read
      const auto cells =
          load_shared<run * sizeof(Value)>(shared.cells + Layout::cell_of(result, member * share + first));
      TILEPOSE_DETAIL_UNROLL
      for (int n = 0; n < run; ++n) {
        const bits cell = get_part<sizeof(Value)>(cells, n);
        total = first + n == 0 ? cell : joined(total, cell);
      }
    }
    TILEPOSE_DETAIL_UNROLL
    for (unsigned by = Layout::team / 2; by > 0; by /= 2) {
      total = joined(total, read_lane<Layout::team>(total, member ^ by));
    }
  }
  return reduced;
}

template <class Tile>
struct map_of;
template <class T, class Map>
struct map_of<mapped_tile<T, Map>> : same_type<Map> {};

}  // namespace detail

/// Shared memory for reducing each block of `Rows` x `Cols` elements of a `Tile` to a `Value`. It serves any tile that
/// is mapped from that one too. It is trivial, so it may be `__shared__` and may sit in a union.
template <class Value, class Tile, int Rows, int Cols>
using reduce_storage = detail::reduction_memory<
    Value, detail::reduction_layout<typename detail::map_of<std::remove_cv_t<Tile>>::type, Rows, Cols>>;

TILEPOSE_NAMESPACE_END
