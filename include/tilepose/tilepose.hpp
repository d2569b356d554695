// The host calls, and all that tile.hpp has.
#pragma once

#include "tilepose/device/batched_transpose.hpp"
#include "tilepose/device/blocked.hpp"
#include "tilepose/device/grouped_permute.hpp"
#include "tilepose/device/grouped_transpose.hpp"
#include "tilepose/device/permute.hpp"
#include "tilepose/device/transpose_4bit.hpp"
#include "tilepose/device/transpose_in_place.hpp"
#include "tilepose/tile.hpp"
