#!/usr/bin/env python3
"""Video frames, as a decoder leaves them, through timm's ResNet-18. Needs timm, and downloads nothing.

One call turns planes of bytes into the normalised, channels-last numbers that the network is fastest on.
"""
import tilepose
import timm
import torch
from race import DEVICE, HALF, parse_flags, race
from timm.data import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD


@torch.inference_mode()
def main() -> None:
    flags = parse_flags(__doc__, batch=256)
    frames = torch.randint(256, (flags.batch, 3, 224, 224), dtype=torch.uint8, device=DEVICE)
    network = timm.create_model("resnet18").eval().to(DEVICE, HALF, memory_format=torch.channels_last)
    deviation = torch.tensor(IMAGENET_DEFAULT_STD, device=DEVICE)
    scale, bias = 1 / (255 * deviation), -torch.tensor(IMAGENET_DEFAULT_MEAN, device=DEVICE) / deviation

    def plain() -> torch.Tensor:
        normalised = torch.addcmul(bias[:, None, None], frames, scale[:, None, None])
        return normalised.to(HALF, memory_format=torch.channels_last)

    def ours() -> torch.Tensor:
        return tilepose.convert_layout(frames, "NCHW", "NHWC", dtype=HALF, scale=scale, bias=bias).permute(0, 3, 1, 2)

    race("preparing the frames", plain, ours, flags.rounds)
    race("with the network", lambda: network(plain()), lambda: network(ours()), flags.rounds)


if __name__ == "__main__":
    main()
