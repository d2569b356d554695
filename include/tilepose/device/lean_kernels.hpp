// A gfx942 has little over a quarter of an H100's shared memory. A kernel whose tile would leave it too few waves
// has a lean form, which AMD GPUs run in its place. Both forms move the same tiles.
#pragma once

#include "tilepose/kernel/folded_tile_kernel.hpp"
#include "tilepose/kernel/word_kernel.hpp"
#include "tilepose/plan/tuning.hpp"

TILEPOSE_NAMESPACE_BEGIN
namespace detail {

template <class Kernel>
inline constexpr bool starves_gfx942 =
    traits_of(gpu::gfx942).unit.waves_with(sizeof(typename Kernel::storage), Kernel::threads) <
    tuning_for(gpu::gfx942).least_waves;

template <class Kernel>
struct lean : same_type<Kernel> {};

/// Transposing reads need their tile whole.
template <class T, class Policy>
using lean_policy =
    std::conditional_t<Policy::exchange == pipeline::portable && starves_gfx942<folded_tile_kernel<T, Policy>>,
                       in_two_rounds<Policy>, Policy>;

/// A caller's own policy has masked edges, and stays as it is.
template <class T, class Policy>
struct lean<tile_kernel<T, Policy, edges::whole_vectors>>
    : same_type<tile_kernel<T, lean_policy<T, Policy>, edges::whole_vectors>> {};
template <class T, class Policy>
struct lean<folded_tile_kernel<T, Policy>> : same_type<folded_tile_kernel<T, lean_policy<T, Policy>>> {};

/// Twice the threads, if each still gets a word to write. The planner passes over a kernel that is left starving.
template <class Hook>
struct lean<word_kernel<Hook>> {
  static constexpr bool doubles = starves_gfx942<word_kernel<Hook>> && word_kernel<Hook>::stores::passes > 1;
  using type = word_kernel<Hook, doubles ? 2 : 1>;
};

template <class Kernel>
using lean_form = typename lean<Kernel>::type;

}  // namespace detail
TILEPOSE_NAMESPACE_END
