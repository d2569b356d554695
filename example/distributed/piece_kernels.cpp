#include "piece_kernels.hpp"

template tilepose::detail::piece_tables tilepose::detail::tables_for_pieces<void>();
