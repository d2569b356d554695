"""Many calls, good and bad, leave no reference and no memory behind."""
import gc
import os
import sys
from pathlib import Path

import numpy as np
import pytest
import tilepose
import torch
from conftest import ON_GPU


def resident_bytes():
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE")


def test_references_and_memory(framework):
    x, floats = framework.put(np.ones((64, 128), np.float32)), framework.put(np.ones(1, np.float32))
    row = x[:1, :8]
    axes = (1, 0)

    def run(turns):
        for _ in range(turns):
            tilepose.contiguous(x)
            tilepose.convert_layout(row, "CW", "WC", scale=floats, bias=floats)
            with pytest.raises(TypeError):
                tilepose.contiguous(x, dtype="int32")
            with pytest.raises(ValueError):
                tilepose.permute(x, axes, out=row)
        gc.collect()
        counts = [sys.getrefcount(each) for each in (x, floats, row, axes, type(x))]
        return counts, torch.cuda.memory_allocated() if ON_GPU else 0, sys.getallocatedblocks(), resident_bytes()

    turns = 300
    counts, on_device, blocks, resident = zip(*(run(turns) for _ in range(4)))
    assert (counts[-1], on_device[-1]) == (counts[0], on_device[0])
    # A leak grows in every round, and a framework's caches only in some.
    assert min(np.diff(blocks)) < turns / 2
    assert min(np.diff(resident)) < turns * x.nbytes / 4
