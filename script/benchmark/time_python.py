#!/usr/bin/env python3
"""Times the Python package on a GPU: the host's time for a small tensor, and the share of a copy for large ones."""
import argparse
import csv
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import tilepose
import torch

TYPES = {1: torch.uint8, 2: torch.int16, 4: torch.int32, 8: torch.int64, 16: torch.complex128}
Work = Callable[[], object]


def host_microseconds(work: Work, calls: int = 300) -> float:
    """So few calls do not fill the device's queue."""
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        work()
    return (time.perf_counter() - start) * 1e6 / calls


def device_milliseconds(work: Work, rounds: int = 5, calls: int = 5) -> float:
    """As tile_benchmark does it: nothing waits until all rounds are queued."""
    marks = [torch.cuda.Event(enable_timing=True) for _ in range(rounds + 1)]
    for mark in marks:
        for _ in range(calls):
            work()
        mark.record()
    torch.cuda.synchronize()
    return statistics.median(start.elapsed_time(stop) for start, stop in zip(marks, marks[1:])) / calls


def time_small(shape: tuple[int, ...], axes: tuple[int, ...]) -> None:
    x = torch.randn(shape, device="cuda")
    tracked = x.clone().requires_grad_()
    works: list[Work] = [lambda: x.permute(axes).contiguous(), lambda: tilepose.permute(x, axes),
                         lambda: tilepose.torch.permute(x, axes), lambda: tracked.permute(axes).contiguous(),
                         lambda: tilepose.torch.permute(tracked, axes)]
    times = map(statistics.median, zip(*([host_microseconds(work) for work in works] for _ in range(31))))
    print("{}: PyTorch {:.1f} us, tilepose.permute {:.1f}, tilepose.torch.permute {:.1f}; "
          "with a gradient, PyTorch {:.1f} and tilepose.torch.permute {:.1f}".format(shape, *times))


def time_large(row: dict[str, str]) -> float:
    """Returns by how many points Python is ahead."""
    shape, axes = [int(n) for n in row["shape"].split("x")], [int(n) for n in row["perm"].split("-")]
    count = torch.Size(shape).numel()
    dtype = TYPES[round(float(row["GBps"]) * float(row["ms"]) * 1e6 / 2 / count)]
    x = torch.randint(256, (count * dtype.itemsize,), dtype=torch.uint8, device="cuda").view(dtype).view(shape)
    ours = device_milliseconds(lambda: tilepose.permute(x, axes))
    share, cpp_share = float(row["share"]) * float(row["ms"]) / ours, float(row["share"])
    print(f"{row['name']}: {share:.3f} from Python, {cpp_share:.3f} from C++")
    return 100 * (share - cpp_share)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="what tile_benchmark --csv wrote for dense moves, on the same GPU")
    with parser.parse_args().results.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    print(torch.cuda.get_device_name())
    time_small((32, 48), (1, 0))
    time_small((2, 16, 14, 14), (0, 2, 3, 1))
    time_small((1, 2, 7, 2, 7, 96), (0, 1, 3, 2, 4, 5))
    leads = [time_large(row) for row in rows]
    print(f"Python's lead in points: mean {statistics.mean(leads):+.1f}, from {min(leads):+.1f} to {max(leads):+.1f}")


if __name__ == "__main__":
    main()
