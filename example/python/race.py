"""What the examples share: their flags, and timing two ways of doing one thing."""
import argparse
import statistics
import time
from collections.abc import Callable

import tilepose
import torch

ON_GPU = tilepose.backend != "emulator"
DEVICE = "cuda" if ON_GPU else "cpu"
HALF = torch.bfloat16 if ON_GPU else torch.float32


def parse_flags(description: str, batch: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--batch", type=int, default=batch if ON_GPU else 1)
    parser.add_argument("--rounds", type=int, default=15 if ON_GPU else 1, help="the median counts")
    return parser.parse_args()


def milliseconds(work: Callable[[], object]) -> float:
    """Of wall time, so that the host's part counts."""
    repeats = 5 if ON_GPU else 1
    synchronize = torch.get_device_module(DEVICE).synchronize
    synchronize()
    start = time.perf_counter()
    for _ in range(repeats):
        work()
    synchronize()
    return (time.perf_counter() - start) * 1e3 / repeats


def race(name: str, plain: Callable[[], torch.Tensor], ours: Callable[[], torch.Tensor], rounds: int) -> None:
    """Checks that the two agree, and times them in turns."""
    expected, found = plain().float(), ours().float()
    if not (found - expected).norm() <= 0.03 * expected.norm():
        raise SystemExit(f"{name}: the results differ")
    times = [(milliseconds(plain), milliseconds(ours)) for _ in range(rounds)]
    before, after = (statistics.median(column) for column in zip(*times))
    print(f"{name}: {before:.2f} ms in PyTorch alone, {after:.2f} ms with tilepose, {before / after:.2f} times as fast")
