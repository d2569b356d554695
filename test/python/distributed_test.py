"""all_to_all on real process groups, against tensor_split and cat. Each rank is a process that runs this file."""
import datetime
import os
import subprocess
import sys

import numpy as np
import pytest
import tilepose
import torch
import torch.distributed as dist
from conftest import DEVICE, ON_GPU, PyTorch, random_bits


@pytest.mark.parametrize("backend, ranks", [("gloo", 3)] + [("nccl", 1), ("nccl", 3)] * ON_GPU)
def test_all_to_all(backend, ranks, tmp_path):
    # NCCL gives a GPU one rank of each host. So each rank is a host of its own, and they talk over loopback.
    processes = [subprocess.Popen(
        [sys.executable, "-B", __file__, backend, str(rank), str(ranks), str(tmp_path / "store")],
        env={**os.environ, "GLOO_SOCKET_IFNAME": "lo", "NCCL_SOCKET_IFNAME": "lo", "NCCL_NET": "Socket",
             "NCCL_HOSTID": f"rank{rank}"}) for rank in range(ranks)]
    try:
        assert [process.wait(timeout=200) for process in processes] == [0] * ranks
    finally:
        for process in processes:
            process.kill()


def reference(inputs, rank, scatter_axis, gather_axis):
    return torch.cat([x.tensor_split(len(inputs), scatter_axis)[rank] for x in inputs], gather_axis)


def random_tensors_arrive(rng, group):
    rank, ranks = dist.get_rank(group), dist.get_world_size(group)
    for turn in range(60):
        shape = rng.choice([1, 2, 3, 5, 7, 12, 17], rng.integers(1, 5))
        scatter_axis, gather_axis = (int(axis) for axis in rng.integers(-len(shape), len(shape), 2))
        dtype = rng.choice(["uint8", "bfloat16", "float32", "complex64", "complex128"])
        order = rng.permutation(len(shape)) if turn % 2 else np.arange(len(shape))
        extents = rng.integers(0, 9, ranks)
        inputs = []
        for extent in extents:
            shape[gather_axis] = extent
            inputs.append(PyTorch().put(random_bits(rng, shape[order], dtype)).permute(np.argsort(order).tolist()))
        found = tilepose.distributed.all_to_all(inputs[rank], scatter_axis, gather_axis, group,
                                                gather_extents=extents if turn % 3 == 0 else None)
        expected = reference(inputs, rank, scatter_axis, gather_axis)
        assert (found.shape, found.dtype, found.is_contiguous()) == (expected.shape, expected.dtype, True), turn
        assert PyTorch().get(found).tobytes() == PyTorch().get(expected).tobytes(), turn


def gradients_go_back(rank, ranks):
    torch.manual_seed(1)
    inputs = [torch.randn(2, 5 - 2 * r, 7, device=DEVICE, requires_grad=True) for r in range(ranks)]
    results = [reference(inputs, r, 2, 1) for r in range(ranks)]
    weights = [torch.randn_like(result) for result in results]
    expected = torch.autograd.grad(results, inputs, weights)[rank]
    for call in tilepose.distributed.all_to_all, torch.compile(
            lambda *arguments: tilepose.distributed.all_to_all(*arguments) + 0, backend="aot_eager"):
        found, = torch.autograd.grad(call(inputs[rank], 2, 1), inputs[rank], weights[rank])
        assert torch.equal(found, expected)
    zeros, = torch.autograd.grad(tilepose.distributed.all_to_all(inputs[rank], 2, 1).sgn().sum(), inputs[rank])
    assert not zeros.any()


def one_ranks_fault_is_every_ranks_error(rank, ranks):
    x, last = torch.zeros(4, 6, device=DEVICE), ranks - 1
    faults = [((x.tolist(), 0, 1), TypeError, f"on rank {last}, x is a list"),
              ((x, 2, 1), ValueError, f"on rank {last}, scatter_axis is 2, but x has 2 axes"),
              ((x, 0, 1.0), TypeError, "gather_axis is 1.0"),
              ((x.to("meta"), 0, 1), ValueError, f"on rank {last}, x has no memory")]
    if ranks > 1:
        faults += [((x[1:], 0, 1), ValueError, rf"shape is \(4, \*\) on rank 0, and \(3, \*\) on rank {last}"),
                   ((x.int(), 0, 1), ValueError, "dtype is torch.float32 on rank 0, and torch.int32"),
                   ((x.clone().requires_grad_(), 0, 1), ValueError, "requires_grad is False on rank 0, and True"),
                   ((x, 1, 0), ValueError, "scatter_axis is 0 on rank 0, and 1")]
    for arguments, kind, message in faults:
        with pytest.raises(kind, match=message):
            tilepose.distributed.all_to_all(*(arguments if rank == last else (x, 0, 1)))
    with pytest.raises(ValueError, match="gather_extents"):
        tilepose.distributed.all_to_all(x, 0, 1, gather_extents=[5] * ranks)


def main(backend, rank, ranks, store):
    dist.init_process_group(backend, f"file://{store}", datetime.timedelta(seconds=60), ranks, rank)
    rng = np.random.default_rng(int(os.environ.get("TILEPOSE_TEST_SEED", 1)))
    one_ranks_fault_is_every_ranks_error(rank, ranks)
    random_tensors_arrive(rng, None)
    gradients_go_back(rank, ranks)
    if ranks > 1:
        others = dist.new_group(list(range(1, ranks)))
        if rank > 0:
            random_tensors_arrive(rng, others)
        else:
            with pytest.raises(ValueError, match="not in the group"):
                tilepose.distributed.all_to_all(torch.zeros(1), 0, 0, others)
    dist.barrier()
    dist.destroy_process_group()


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]), sys.argv[4])
