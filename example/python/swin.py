#!/usr/bin/env python3
"""timm's Swin-T with its copies replaced by tilepose.torch.permute. Needs timm, and downloads nothing."""
import contextlib
from collections.abc import Callable, Iterator
from typing import Any
from unittest.mock import patch

import timm
import torch
from race import DEVICE, HALF, ON_GPU, parse_flags, race
from tilepose.torch import permute
from timm.models import swin_transformer as swin
from torch import Tensor


def into_windows(x: Tensor, window: tuple[int, int]) -> Tensor:
    cut = x.unflatten(2, (-1, window[1])).unflatten(1, (-1, window[0]))
    return permute(cut, (0, 1, 3, 2, 4, 5)).flatten(0, 2)


def out_of_windows(windows: Tensor, window: tuple[int, int], height: int, width: int) -> Tensor:
    grid = windows.unflatten(0, (-1, height // window[0], width // window[1]))
    return permute(grid, (0, 1, 3, 2, 4, 5)).view(-1, height, width, windows.shape[-1])


def merge_patches(layer: Any, x: Tensor) -> Tensor:
    """For even heights and widths."""
    cut = x.unflatten(2, (-1, 2)).unflatten(1, (-1, 2))
    return layer.reduction(layer.norm(permute(cut, (0, 1, 3, 4, 2, 5)).flatten(3)))


def attend(layer: Any, x: Tensor, mask: Tensor | None = None) -> Tensor:
    """timm's arithmetic. It leaves the heads as views, which each product then copies."""
    query, key, value = permute(layer.qkv(x).unflatten(2, (3, layer.num_heads, -1)), (2, 0, 3, 1, 4)).unbind()
    scores = (query * layer.scale) @ key.mT + layer._get_rel_pos_bias()
    if mask is not None:
        scores = (scores.unflatten(0, (-1, len(mask))) + mask[:, None]).flatten(0, 1)
    heads = layer.attn_drop(scores.softmax(-1)) @ value
    return layer.proj_drop(layer.proj(permute(heads, (0, 2, 1, 3)).flatten(2)))


@contextlib.contextmanager
def copies_replaced() -> Iterator[None]:
    with (patch.object(swin, "window_partition", into_windows), patch.object(swin, "window_reverse", out_of_windows),
          patch.object(swin.PatchMerging, "forward", merge_patches),
          patch.object(swin.WindowAttention, "forward", attend)):
        yield


def main() -> None:
    flags = parse_flags(__doc__, batch=128)
    network = timm.create_model("swin_tiny_patch4_window7_224", drop_path_rate=0).to(DEVICE)
    optimiser = torch.optim.SGD(network.parameters(), lr=0)  # so that both ways see the same weights
    images = torch.randn(flags.batch, 3, 224, 224, device=DEVICE)
    labels = torch.randint(1000, (flags.batch,), device=DEVICE)
    in_half = torch.autocast(DEVICE, HALF, enabled=ON_GPU)

    @torch.inference_mode()
    def forward() -> Tensor:
        with in_half:
            return network(images)

    def training_step() -> Tensor:
        optimiser.zero_grad()
        with in_half:
            loss = torch.nn.functional.cross_entropy(network(images), labels)
        loss.backward()
        optimiser.step()
        return network.patch_embed.proj.weight.grad

    work: Callable[[], Tensor]
    for name, work in [("forward", forward), ("training step", training_step)]:
        race(name, work, copies_replaced()(work), flags.rounds)


if __name__ == "__main__":
    main()
