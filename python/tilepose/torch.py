"""Layout changes for PyTorch models, with autograd.

Wherever PyTorch traces or transforms a program, as torch.compile does, they are its own operators, which it can fuse.
"""
from collections.abc import Sequence
from typing import Any

import torch
from torch._C import _are_functorch_transforms_active, _has_storage, _is_tracing, _len_torch_dispatch_stack
from torch.autograd import forward_ad
from torch.compiler import is_compiling

from . import _moves
from ._frameworks import NotPlain

__all__ = ["from_channels_last", "permute", "to_channels_last"]

_PLAIN_TYPES = (torch.Tensor, torch.nn.Parameter)


def permute(x: torch.Tensor, axes: Sequence[int]) -> torch.Tensor:
    """Returns the values of `x.permute(axes)` in a new contiguous tensor."""
    if not _gives_way(x):
        try:
            return _Permute.apply(x, axes) if x.requires_grad and torch.is_grad_enabled() else _moves.permute(x, axes)
        except NotPlain:
            pass
    return x.permute(axes).clone(memory_format=torch.contiguous_format)


def to_channels_last(x: torch.Tensor) -> torch.Tensor:
    """As `x.contiguous(memory_format=torch.channels_last)`, for `[N, C, ...]` with any number of spatial axes."""
    _check_rank(x)
    if _gives_way(x):
        return x.movedim(1, -1).contiguous().movedim(-1, 1)
    to_last, back = _channel_orders(x)
    moved = x.permute(to_last)
    return x if moved.is_contiguous() else permute(x, to_last).permute(back)


def from_channels_last(x: torch.Tensor) -> torch.Tensor:
    """As `x.contiguous()`, for `[N, C, ...]`. The gradient that it hands back is channels-last."""
    _check_rank(x)
    if _gives_way(x):
        return x.contiguous()
    to_last, back = _channel_orders(x)
    return x if x.is_contiguous() else permute(x.permute(to_last), back)


def _check_rank(x: torch.Tensor) -> None:
    if isinstance(x, torch.Tensor) and x.dim() < 3:  # a proxy of torch.fx has no rank yet
        raise ValueError(f"x has the shape {tuple(x.shape)}, but it needs a batch, channels and a spatial axis")


def _channel_orders(x: torch.Tensor) -> tuple[tuple[int, ...], tuple[int, ...]]:
    rank = x.dim()
    return (0, *range(2, rank), 1), (0, rank - 1, *range(1, rank - 1))


def _gives_way(x: torch.Tensor) -> bool:
    """Whether something watches PyTorch's operators, and so would miss a kernel of ours."""
    if is_compiling() or type(x) not in _PLAIN_TYPES:
        if not isinstance(x, (torch.Tensor, torch.fx.Proxy)):
            raise TypeError(f"x is a {type(x).__name__}, but it must be a torch.Tensor")
        return True
    return (_is_tracing() or _are_functorch_transforms_active() or _len_torch_dispatch_stack() > 0
            or forward_ad._current_level >= 0)


class _Permute(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: torch.Tensor, axes: Sequence[int]) -> torch.Tensor:
        result = _moves.permute(x, axes)
        ctx.inverse = inverse = [0] * len(axes)
        for place, axis in enumerate(axes):
            inverse[axis] = place
        return result

    @staticmethod
    def backward(ctx: Any, *gradients: torch.Tensor) -> tuple[torch.Tensor, None]:
        gradient, = gradients
        moved = gradient.permute(ctx.inverse)
        # PyTorch would hand on this view, and whatever reshapes it next would copy it with a slow kernel.
        return permute(gradient, ctx.inverse) if _has_storage(gradient) and not moved.is_contiguous() else moved, None
