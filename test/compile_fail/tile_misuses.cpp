// Each branch breaks one rule, and its comment is part of the message that the compiler must give.
// With none chosen, the file compiles.
#include <cstdint>

#include "tilepose/tile.hpp"

using namespace tilepose;

template <int Rows, int Cols, int ThreadRows, int ThreadCols, int Load = 16, int Store = 16>
using portable =
    transpose_policy<block_tile<Rows, Cols>, thread_tile<ThreadRows, ThreadCols>, vector_bytes<Load, Store>>;

template <int Rows, int Cols, int ThreadRows, int ThreadCols, int Load = 16, int Store = 16>
using reading = transpose_policy<block_tile<Rows, Cols>, thread_tile<ThreadRows, ThreadCols>, vector_bytes<Load, Store>,
                                 pipeline::transposing_reads>;

template <class T, class Policy, class Output = T, class OutputPolicy = typename Policy::transposed>
void use() {
  __shared__ typename block_transpose<T, Policy>::storage shared;
  const auto tile = tiled<Policy>(matrix_view<const T>{}).load(0, 0);
  tiled<OutputPolicy>(matrix_view<Output>{}).store(0, 0, transpose(tile, shared));
}

struct three_bytes {
  std::uint8_t bytes[3];
};

struct counted {
  counted(const counted& other) : copies(other.copies + 1) {}
  int copies;
};

using square = portable<64, 64, 4, 4>;
using floats = register_tile<float, square>;
constexpr auto first = [](auto a, auto) { return a; };

void misuse() {
#if defined(EMPTY_THREAD_TILE)  // give block_tile and thread_tile positive rows and columns
  use<float, portable<16, 16, 0, 4>>();
#elif defined(UNEVEN_THREAD_TILE)             // make each side of block_tile a multiple of the same side of thread_tile
  use<float, portable<64, 60, 4, 8>>();
#elif defined(TOO_MANY_THREADS)               // over 1024 threads
  use<float, portable<256, 128, 4, 4>>();
#elif defined(ODD_VECTOR)                     // set each of vector_bytes to 1, 2, 4, 8 or 16
  use<float, portable<48, 48, 3, 3, 12, 12>>();
#elif defined(ODD_ELEMENT)                    // element must have 1, 2, 4, 8 or 16 bytes
  use<three_bytes, portable<40, 40, 5, 5>>();
#elif defined(VECTOR_UNDER_ELEMENT)           // raise vector_bytes to at least the size of the element
  use<double, portable<32, 32, 2, 2, 16, 4>>();
#elif defined(PART_OF_A_VECTOR)               // thread_tile must hold whole vectors
  use<std::uint16_t, portable<64, 64, 4, 8>>();
#elif defined(ELEMENT_WITH_COPY_LOGIC)        // element must be trivially copyable
  use<counted, portable<64, 64, 4, 4>>();
#elif defined(STORE_TO_CONST)                 // store needs a view of a matrix that is not const
  use<float, portable<64, 32, 4, 4>, const float>();
#elif defined(STORE_OF_OTHER_SHAPE)           // view the output with policy::transposed
  use<float, portable<64, 32, 4, 4>, float, portable<64, 32, 4, 4>>();
#elif defined(READS_OF_WORDS)                 // transposing reads move 1- and 2-byte elements only
  use<float, reading<64, 64, 4, 4>>();
#elif defined(READS_WITH_NARROW_VECTORS)      // transposing reads need vector_bytes<16, 16>
  use<std::uint16_t, reading<64, 64, 8, 8, 16, 8>>();
#elif defined(READS_WITH_A_PART_OF_A_WAVE)    // transposing reads need whole waves
  use<std::uint16_t, reading<32, 64, 8, 8>>();
#elif defined(READS_IN_ROUNDS)                // transposing reads need the whole tile in 48 KiB
  use<std::uint16_t, reading<256, 128, 8, 8>>();
#elif defined(TRANSPOSE_OF_A_WIDENED_TILE)    // transpose a tile before you map it to a larger type
  block_transpose<float, square>::storage shared;
  transpose(floats{}.map<double>([](float x, int, int) { return x; }), shared);
#elif defined(NARROWED_TILE_IN_FEWER_ROUNDS)  // needs more storage than it did as loaded
  using large = portable<196, 28, 7, 1>;  // three rounds of 37 KiB, but one of 43 KiB at half the size
  block_transpose<long double, large>::storage shared;
  transpose(register_tile<long double, large>{}.map<double>([](long double x, int, int) { return x; }), shared);
#elif defined(ZIP_OF_UNLIKE_TILES)            // zip needs tiles that lie alike over the threads
  auto zipped = floats{}.zip(register_tile<double, square>{}, first);
#elif defined(UNEVEN_REDUCTION)               // a multiple of the same side of a reduction's blocks
  reduce_storage<float, floats, 1, 48> shared;
#elif defined(REDUCTION_TO_AN_ODD_SIZE)       // a reduction's value must have 1, 2, 4, 8 or 16 bytes
  reduce_storage<three_bytes, floats, 1, 64> shared;
#elif defined(STORAGE_OF_ANOTHER_TILE)        // this reduce_storage is for another type of tile
  reduce_storage<float, register_tile<double, square>, 1, 64> shared;
  auto results = floats{}.reduce(first, shared);
#elif defined(BROADCAST_OF_LARGER_RESULTS)    // larger than their reduce_storage's value
  reduce_storage<float, floats, 1, 64> shared;
  auto tile = floats{}.reduce(first, shared).map<double>([](float x, int, int) { return x; }).broadcast(shared);
#else
  use<float, portable<64, 32, 4, 4>>();
  use<std::uint16_t, reading<64, 64, 8, 8>>();
#endif
}
