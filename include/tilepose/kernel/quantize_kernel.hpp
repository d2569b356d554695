// Reads a tile once, and writes it quantised twice: as it is, and transposed.
#pragma once

#include "tilepose/block/block_reduce.hpp"
#include "tilepose/block/block_transpose.hpp"
#include "tilepose/block/tile_view.hpp"
#include "tilepose/kernel/quantize_target.hpp"
#include "tilepose/kernel/sector_writer.hpp"
#include "tilepose/thread/e2m1_codes.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

template <int Numbers>
struct quantize_policy : transpose_policy<block_tile<quantize_tile_side, quantize_tile_side>, thread_tile<Numbers, 8>> {
};

/// All of a thread's vectors: aligned rows have a kernel of their own.
template <int Numbers>
inline constexpr int shifted_together<in_two_rounds<quantize_policy<Numbers>>> = 8;

template <class In, class Recipe, edges Edges>
struct quantize_kernel {
  using element = typename Recipe::element;
  using scale = typename Recipe::scale_type;
  using vector = number_vector<In>;
  using code_vector = unit<vector::count / numbers_in<element>>;
  using rule = scale_rule<Recipe>;
  using policy = in_two_rounds<quantize_policy<vector::count>>;

  template <class Policy>
  using amax_storage = reduce_storage<std::uint32_t, recut_tile<vector, In, thread_map<sizeof(In), Policy>>,
                                      block_rows_of<Recipe>, block_cols_of<Recipe> / vector::count>;
  using writer = sector_writer<quantize_tile_side, quantize_tile_side / numbers_in<element>, policy::threads>;
  union storage {
    typename writer::storage writing;
    typename block_transpose<In, policy>::storage transposing;
    amax_storage<policy> amax;
    amax_storage<typename policy::transposed> amax_t;
  };

  static constexpr const char* name = "quantize";
  static constexpr int threads = policy::threads;
  /// Square blocks give both outputs the same codes, and those can be transposed if they are whole bytes.
  static constexpr bool shares_codes = block_rows_of<Recipe> == block_cols_of<Recipe> && numbers_in<element> == 1;

  /// As many as the registers allow, so that some work while others wait for their loads.
  static constexpr int least_resident_blocks = Edges == edges::masked ? (sizeof(In) == 2 ? (shares_codes ? 4 : 3) : 1)
                                                                      : (sizeof(In) == 2 ? 2 + numbers_in<element> : 2);

  matrix_view<const In> in;  // the first matrix
  std::int64_t matrix_stride;
  Recipe recipe;
  quantize_target out, out_t;
  tile_grid grid;

  TILEPOSE_DEVICE void operator()(storage& shared, const launch_turn& turn) const {
    const tile_place at = grid.place<tile_order::across>(turn);
    const tile_place at_t{at.matrix, at.j, at.i};
    matrix_view<const In> matrix = in;
    matrix.data += at.matrix * matrix_stride;
    turn.await();
    const auto& given = fetched(recipe);
    const auto x = tiled<policy, Edges>(matrix).load(at.i, at.j, turn.streams());
    const rule scale_for{given};
    prefetch_shared_sectors(at, at_t);
    if ((at.matrix | at.i | at.j | thread_rank()) == 0) scale_for.write_totals();

    if (shares_codes || out.is_wanted() || !out_t.is_wanted()) {  // with neither output, amax is still wanted
      const auto scales = scales_of(x, scale_for, shared.amax);
      out.store_scales<scale>(at, scales);
      if constexpr (shares_codes) out_t.store_scales<scale, true>(at_t, scales);
      const auto factors = factors_of(scales, shared.amax);
      // Only now: nvcc widens x early as far as the last branch, and would run out of registers.
      if (!out.is_wanted() && !out_t.is_wanted()) return;
      const auto codes = codes_of(x, factors);
      store(out, at, codes, shared, turn);
      if (!out_t.is_wanted()) return;
      __syncthreads();
      if constexpr (shares_codes) store(out_t, at_t, transpose(codes, shared.transposing), shared, turn);
    }
    if constexpr (!shares_codes) {
      const auto x_t = transpose(x, shared.transposing);
      __syncthreads();
      const auto scales = scales_of(x_t, scale_for, shared.amax_t);
      out_t.store_scales<scale>(at_t, scales);
      store(out_t, at_t, codes_of(x_t, factors_of(scales, shared.amax_t)), shared, turn);
    }
  }

 private:
  /// Those that this tile writes only a part of. The tile that shares a sector of `out`'s codes runs at the same time.
  TILEPOSE_DEVICE void prefetch_shared_sectors(const tile_place& at, const tile_place& at_t) const {
    if constexpr (!std::is_void_v<scale> && block_rows_of<Recipe> == 1) {
      constexpr int blocks = quantize_tile_side / block_cols_of<Recipe>;
      const unsigned half = thread_rank() / quantize_tile_side, row = thread_rank() % quantize_tile_side;
      if (half == 0) out.prefetch_scales<scale, blocks>(at, row);
      if (half == 1) out_t.prefetch_scales<scale, blocks>(at_t, row);
    }
    if constexpr (Edges == edges::masked) writer_of(out_t, at_t).prefetch_tails();
  }

  TILEPOSE_DEVICE static writer writer_of(const quantize_target& to, const tile_place& at) {
    return {to.codes_of(at.matrix), std::int64_t{at.i} * quantize_tile_side,
            std::int64_t{at.j} * (quantize_tile_side / numbers_in<element>)};
  }

  template <class Codes>
  TILEPOSE_DEVICE static void store(const quantize_target& to, const tile_place& at, const Codes& codes,
                                    storage& shared, const launch_turn& turn) {
    if constexpr (Edges == edges::masked) {
      __syncthreads();
      writer_of(to, at).store(codes, shared.writing, turn.streams());
    } else {  // a store needs only a policy's rows and columns
      tiled<Codes, Edges>(to.codes_of(at.matrix)).store(at.i, at.j, codes, turn.streams());
    }
  }

  template <class Tile, class Storage>
  TILEPOSE_DEVICE static auto scales_of(const Tile& x, const rule& scale_for, Storage& shared) {
    using size = magnitudes<In, rule::ignores_nans>;
    const auto sizes =
        recut_as<vector>(x).template map<std::uint32_t>([](vector v, int, int) { return size::largest_in(v); });
    const auto amax = sizes.reduce([](std::uint32_t a, std::uint32_t b) { return size::larger(a, b); }, shared);
    return amax.template map<block_scale>(
        [&](std::uint32_t most, int, int) { return scale_for(size::value_of(most)); });
  }

  template <class Scales, class Storage>
  TILEPOSE_DEVICE static auto factors_of(const Scales& scales, Storage& shared) {
    // E2M1 has no NaN, and the zero that ends an odd row must stay one.
    const auto factor_of = [](block_scale made, int, int) {
      return numbers_in<element> == 2 ? ::fmaxf(::fabsf(made.factor), 0) : made.factor;
    };
    return scales.template map<float>(factor_of).broadcast(shared);
  }

  /// As a tile of bytes.
  template <class Tile, class Factors>
  TILEPOSE_DEVICE static auto codes_of(const Tile& x, const Factors& factors) {
    const auto encoded = [](vector v, float factor) { return from_packet<code_vector>(encode(v, factor)); };
    return recut_as<std::uint8_t>(recut_as<vector>(x).template zip<code_vector>(factors, encoded));
  }

  TILEPOSE_DEVICE static packet<sizeof(code_vector)> encode(const vector& x, float factor) {
    if constexpr (numbers_in<element> == 2) {
      return {{e2m1_codes<rule::gives_powers_of_two>(x, factor)}};
    } else {
      return cast_vector<element, vector::count>([&](int i) { return x[i] * factor; });
    }
  }
};

}  // namespace detail
TILEPOSE_NAMESPACE_END
