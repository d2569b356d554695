// Lets this project's programs and tests share one build of the kernels behind grouped_permute and a redistribution.
// A program of your own needs nothing like it.
#pragma once

#include <tilepose/device/piece_table.hpp>

extern template tilepose::detail::piece_tables tilepose::detail::tables_for_pieces<void>();
