"""An all-to-all that transposes a tensor between the ranks of a torch.distributed group."""
import math
import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import torch.distributed as dist

from . import _core
from ._call import Call

__all__ = ["all_to_all"]


@torch.compiler.disable  # type: ignore[misc]
def all_to_all(x: torch.Tensor, scatter_axis: int, gather_axis: int, group: dist.ProcessGroup | None = None, *,
               gather_extents: Sequence[int] | None = None) -> torch.Tensor:
    """Sends piece i of `x` to rank i, and returns what arrives, joined into a new contiguous tensor.

    Args:
        x: With any strides. Its shape may differ between the ranks on `gather_axis` alone. It may require a gradient.
        scatter_axis: Is split as `torch.tensor_split` does.
        gather_axis: Along which the pieces are joined, in the order of the ranks.
        group: By default, the whole world.
        gather_extents: Each rank's `x.shape[gather_axis]`. Without it the ranks first tell each other their
            arguments, which waits for the GPU. With it they do not, and so cannot check that they agree.

    Raises:
        ValueError, TypeError: With the cause. Without `gather_extents`, every rank raises the same one.
    """
    rank, ranks = dist.get_rank(group), dist.get_world_size(group)
    if rank < 0:
        raise ValueError("this process is not in the group")
    if gather_extents is None:
        own, extents = _agree(x, scatter_axis, gather_axis, group)
    else:
        own = _Arguments.of(x, scatter_axis, gather_axis)
        extents = _check_extents(own, gather_extents, rank, ranks)
    scatter = _Cut(own.scatter_axis, _split(own.shape[own.scatter_axis], ranks))
    if own.scatter_axis == own.gather_axis:
        extents = [_split(extent, ranks)[rank] for extent in extents]
    result: torch.Tensor = _Exchange.apply(x, scatter, _Cut(own.gather_axis, extents), group)
    return result


def _split(extent: int, parts: int) -> list[int]:
    return [extent // parts + (part < extent % parts) for part in range(parts)]


class _Arguments(NamedTuple):
    dtype: str
    scatter_axis: int
    gather_axis: int
    shape: tuple[int, ...]
    requires_grad: bool  # a rank without it would miss the way back

    @staticmethod
    def of(x: Any, scatter_axis: Any, gather_axis: Any) -> "_Arguments":
        if not isinstance(x, torch.Tensor):
            raise TypeError(f"x is a {type(x).__name__}, but it must be a torch.Tensor")
        Call(_plain(x)).source.permuted_shape(range(x.dim()))  # refuses what the kernels could not read
        return _Arguments(str(x.dtype), _axis("scatter_axis", scatter_axis, x), _axis("gather_axis", gather_axis, x),
                          tuple(x.shape), x.requires_grad and torch.is_grad_enabled())

    def common(self) -> dict[str, Any]:
        """What must be the same on all ranks."""
        shape = ", ".join("*" if axis == self.gather_axis else str(extent) for axis, extent in enumerate(self.shape))
        return {**self._asdict(), "shape": f"({shape})"}


def _axis(name: str, axis: Any, x: torch.Tensor) -> int:
    if not hasattr(axis, "__index__"):
        raise TypeError(f"{name} is {axis!r}, but it must be an integer")
    if not -x.dim() <= axis < x.dim():
        raise ValueError(f"{name} is {axis}, but x has {x.dim()} axes")
    return operator.index(axis) % int(x.dim())


def _agree(x: Any, scatter_axis: Any, gather_axis: Any, group: Any) -> tuple[_Arguments, list[int]]:
    """This rank's arguments and every rank's extent, or the same error on all."""
    try:
        own: Any = _Arguments.of(x, scatter_axis, gather_axis)
    except (TypeError, ValueError, RuntimeError) as error:
        own = TypeError(str(error)) if isinstance(error, TypeError) else ValueError(str(error))
    everyone: list[Any] = [None] * dist.get_world_size(group)
    dist.all_gather_object(everyone, own, group)
    for rank, theirs in enumerate(everyone):
        if isinstance(theirs, Exception):
            raise type(theirs)(f"on rank {rank}, {theirs}")
        for (name, first), other in zip(everyone[0].common().items(), theirs.common().values()):
            if other != first:
                raise ValueError(f"the ranks disagree: {name} is {first} on rank 0, and {other} on rank {rank}")
    return own, [theirs.shape[own.gather_axis] for theirs in everyone]


def _check_extents(own: _Arguments, given: Sequence[int], rank: int, ranks: int) -> list[int]:
    extents = [operator.index(extent) for extent in given]
    if len(extents) != ranks or min(extents) < 0 or extents[rank] != own.shape[own.gather_axis]:
        raise ValueError(f"gather_extents is {extents}, but it needs an extent for each of {ranks} ranks, and that of "
                         f"rank {rank} is {own.shape[own.gather_axis]}")
    return extents


class _Cut(NamedTuple):
    axis: int
    extents: list[int]  # a piece for each rank


class _Messages:
    """The pieces of a tensor, dense and end to end. If they lie so in the tensor, that is the buffer."""

    def __init__(self, whole: torch.Tensor, cut: _Cut) -> None:
        self.whole = whole
        self.pieces = whole.split_with_sizes(cut.extents, cut.axis)
        self.is_in_order = whole.is_contiguous() and math.prod(whole.shape[:cut.axis]) == 1

    def lay_out(self, left_out: int | None) -> tuple[torch.Tensor, list[int], list[tuple[torch.Tensor, torch.Tensor]]]:
        """The buffer and its counts, in bytes, and each piece that must be moved with its place there."""
        counts = [0 if rank == left_out else piece.numel() for rank, piece in enumerate(self.pieces)]
        buffer = self.whole.as_strided([sum(counts)], [1]) if self.is_in_order else self.whole.new_empty(sum(counts))
        moves = [] if self.is_in_order else [(piece, place.view(piece.shape)) for piece, place
                                             in zip(self.pieces, buffer.split_with_sizes(counts)) if place.numel()]
        return buffer.view(torch.uint8), [count * buffer.itemsize for count in counts], moves


def _plain(x: torch.Tensor) -> torch.Tensor:
    return x.detach().resolve_conj().resolve_neg()


def _copy(moves: Sequence[tuple[torch.Tensor, torch.Tensor]], stream: int) -> None:
    _core.copy_pieces([_core.View(source, "x", stream) for source, _ in moves],
                      [_core.View(target, "the result", stream) for _, target in moves], stream)


class _Exchange(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: torch.Tensor, scatter: _Cut, gather: _Cut, group: Any) -> torch.Tensor:
        ctx.way_back = gather, scatter, group
        x, rank = _plain(x), dist.get_rank(group)
        stream = Call(x).stream
        sent = _Messages(x, scatter)
        shape = list(sent.pieces[rank].shape)
        shape[gather.axis] = sum(gather.extents)
        received = _Messages(x.new_empty(shape), gather)

        # The collective takes no gap between messages. So the rank's own piece goes straight to its place only if
        # both buffers are new.
        own = None if sent.is_in_order or received.is_in_order else rank
        outbox, send_counts, packs = sent.lay_out(own)
        inbox, receive_counts, unpacks = received.lay_out(own)
        _copy(packs if own is None else [*packs, (sent.pieces[own], received.pieces[own])], stream)
        dist.all_to_all_single(inbox, outbox, receive_counts, send_counts, group)
        _copy([(place, piece) for piece, place in unpacks], stream)
        return received.whole

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None, None, None]:
        gradient, = gradients
        if gradient._is_zerotensor():  # it has no memory
            gradient = gradient.clone()
        return _Exchange.apply(gradient, *ctx.way_back), None, None, None
