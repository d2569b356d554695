// Which thread holds which element of a tile.
#pragma once

#include <type_traits>

#include "tilepose/layout/transpose_policy.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

struct position {
  int row;
  int col;
};

/// A patch is one load vector wide and one store vector high: the least that a thread can transpose by itself.
/// The threads lie row by row over a grid of patches, and that grid repeats until it covers the tile:
///
///     t0 t1 | t0 t1      each tN is a patch of thread N
///     t2 t3 | t2 t3
///
/// A thread keeps its patches in the order of the repeats, each as one vector per row.
///
/// A transposing read gives E neighbouring threads E successive rows. So with an `Interleave` of E, such a group takes
/// the place of one thread above and deals out the rows of its patch. The groups cover 1 / E of the grid at a time.
template <int ElementBytes, class Policy, int Interleave = 1>
struct thread_map {
  static_assert(is_power_of_two(ElementBytes) && ElementBytes <= 16,
                "tilepose: a tile's element must have 1, 2, 4, 8 or 16 bytes; use permute for other sizes");
  static_assert(Policy::load_bytes >= ElementBytes && Policy::store_bytes >= ElementBytes,
                "tilepose: raise vector_bytes to at least the size of the element");

  static constexpr int rows = Policy::rows;
  static constexpr int cols = Policy::cols;
  static constexpr int threads = Policy::threads;
  static constexpr int vector_bytes = Policy::load_bytes;
  static constexpr int patch_rows = greater(Policy::store_bytes / ElementBytes, 1);
  static constexpr int patch_cols = greater(Policy::load_bytes / ElementBytes, 1);

  static_assert(Policy::rows_per_thread % patch_rows == 0 && Policy::cols_per_thread % patch_cols == 0,
                "tilepose: thread_tile must hold whole vectors (columns for loads, rows for stores); enlarge "
                "thread_tile or lower vector_bytes");

  static constexpr int threads_down = rows / Policy::rows_per_thread;
  static constexpr int threads_across = cols / Policy::cols_per_thread;
  static constexpr int repeats_down = greater(Policy::rows_per_thread / patch_rows, 1);
  static constexpr int repeats_across = greater(Policy::cols_per_thread / patch_cols, 1);
  static constexpr int vectors = repeats_down * repeats_across * patch_rows;  // per thread

  // A thread's vectors lie in so many successive rows, and so many lanes of any wave hold successive vectors of a row.
  static constexpr int rows_together = Interleave == 1 ? patch_rows : 1;
  static constexpr int lanes_together = Interleave == 1 ? alignment_of(threads_across, least_wave_size) : 1;

  // The first element of a thread's vector is at thread_origin + vector_offset.

  TILEPOSE_HOST_DEVICE static constexpr position thread_origin(unsigned thread) {
    const unsigned group = thread / Interleave;
    return {static_cast<int>(group / threads_across * patch_rows + thread % Interleave),
            static_cast<int>(group % threads_across * patch_cols)};
  }

  TILEPOSE_HOST_DEVICE static constexpr position vector_offset(int vector) {
    const int patch = vector / patch_rows;
    const int turn = vector % Interleave;
    const int patches_above = patch / repeats_across * threads_down + turn * (threads_down / Interleave);
    return {patches_above * patch_rows + vector % patch_rows - turn,
            patch % repeats_across * threads_across * patch_cols};
  }
};

/// The same vectors, each read as `PatchCols` elements.
template <class Map, int PatchCols>
struct recut_map : Map {
  static constexpr int cols = Map::cols / Map::patch_cols * PatchCols;
  static constexpr int patch_cols = PatchCols;

  TILEPOSE_HOST_DEVICE static constexpr position thread_origin(unsigned thread) {
    return recut(Map::thread_origin(thread));
  }
  TILEPOSE_HOST_DEVICE static constexpr position vector_offset(int vector) { return recut(Map::vector_offset(vector)); }

 private:
  TILEPOSE_HOST_DEVICE static constexpr position recut(position at) {
    return {at.row, static_cast<int>(static_cast<unsigned>(at.col) / Map::patch_cols * PatchCols)};
  }
};

template <class Map, int PatchCols>
struct recut : same_type<std::conditional_t<PatchCols == Map::patch_cols, Map, recut_map<Map, PatchCols>>> {};
template <class Map, int Before, int PatchCols>
struct recut<recut_map<Map, Before>, PatchCols> : recut<Map, PatchCols> {};

/// The same elements, with each vector cut into `Parts`.
template <class Map, int Parts>
struct split_map : Map {
  static constexpr int patch_cols = Map::patch_cols / Parts;
  static constexpr int vectors = Map::vectors * Parts;
  static constexpr int lanes_together = 1;

  TILEPOSE_HOST_DEVICE static constexpr position vector_offset(int vector) {
    const position whole = Map::vector_offset(vector / Parts);
    return {whole.row, whole.col + vector % Parts * patch_cols};
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
