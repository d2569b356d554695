"""Layout changes at the speed of a copy, for PyTorch, CuPy, JAX and NumPy arrays.

A call runs on its array's device and on its framework's current stream, and returns that framework's own type.
`tilepose.torch` adds autograd and torch.compile, and `tilepose.distributed` an all-to-all between ranks.
"""
import importlib
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from . import _core
from ._moves import contiguous, convert_layout, permute, transpose_4bit, transpose_in_place
from ._quantize import Quantized, quantize_transpose

__all__ = ["Quantized", "backend", "contiguous", "convert_layout", "get_include", "permute", "quantize_transpose",
           "transpose_4bit", "transpose_in_place"]

backend: str = _core.backend
"""What the package was built for: "hip", "cuda", or "emulator", which takes arrays on the CPU."""


def get_include() -> str:
    """Returns the folder to give a compiler, so that an extension of your own finds <tilepose/tilepose.hpp>."""
    return str(Path(_core.__file__).with_name("include"))


if TYPE_CHECKING:
    from . import distributed as distributed, torch as torch  # noqa: F401
else:
    def __getattr__(name: str) -> ModuleType:
        """Imports PyTorch only for those who use it."""
        if name in ("distributed", "torch"):
            return importlib.import_module(f".{name}", __name__)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
