// RCCL has the interface of NCCL.
#pragma once

#include <nccl.h>
