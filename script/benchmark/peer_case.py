"""A benchmark case in the form that suits the peers best."""

import math
from dataclasses import dataclass
from typing import Optional

from benchmark_runs import Row


class Unsupported(Exception):
    """The peer has no way to do this case."""


@dataclass(frozen=True)
class Case:
    shape: tuple[int, ...]
    perm: tuple[int, ...]
    dtype: str
    op: str
    timing: str
    strides: tuple[int, ...] = ()  # of an input that is a view

    @property
    def input_strides(self) -> tuple[int, ...]:
        return self.strides or tuple(math.prod(self.shape[axis + 1:]) for axis in range(len(self.shape)))

    @property
    def span(self) -> int:
        """The input's elements, and the gaps between them."""
        return 1 + sum((extent - 1) * abs(stride) for extent, stride in zip(self.shape, self.input_strides))


def merge_axes(shape: list[int], perm: list[int], keep: Optional[int] = None) -> tuple[list[int], list[int]]:
    """Drops extents of 1 and joins the axes that stay neighbours. Input axis `keep` is left as it is."""
    axes = [axis for axis, extent in enumerate(shape) if extent > 1 or axis == keep] or [0]
    groups: list[list[int]] = []
    for axis in (axis for axis in perm if axis in axes):
        if groups and keep not in (axis, groups[-1][-1]) and axes.index(axis) == axes.index(groups[-1][-1]) + 1:
            groups[-1].append(axis)
        else:
            groups.append([axis])
    in_order = sorted(groups)
    return [math.prod(shape[axis] for axis in group) for group in in_order], [in_order.index(g) for g in groups]


def case_of(row: Row) -> Case:
    if row["timing"] == "host" or row["op"] == "ungrouped" or int(row["offset"]) or int(row["padding"]):
        raise Unsupported("peers are timed against a copy, without an offset or padding")
    if row["op"] == "transpose_in_place":
        raise Unsupported("no peer transposes in place")
    shape = [int(extent) for extent in row["shape"].split("x")]
    perm = [int(axis) for axis in row["perm"].split("-")]
    if row["strides"]:  # an apostrophe keeps a first minus from reading as a formula
        strides = tuple(int(stride) for stride in row["strides"].lstrip("'").split("x"))
        return Case(tuple(shape), tuple(perm), row["dtype"], row["op"], row["timing"], strides)
    if row["op"] in ("move", "normalize", "scale_fp8", "pad_8"):
        shape, perm = merge_axes(shape, perm, {"normalize": len(shape) - 1, "pad_8": perm[-1]}.get(row["op"]))
    return Case(tuple(shape), tuple(perm), row["dtype"], row["op"], row["timing"])


def group_rows(case: Case) -> list[int]:
    """The heights of a grouped case's matrices, as in example/benchmark/bench_case.cpp."""
    count, most_rows, _ = case.shape
    return [(count - 1 - i // 2 if i % 2 else i // 2) * most_rows // (count - 1) for i in range(count)]
