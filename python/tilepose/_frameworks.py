"""What DLPack leaves to each framework: allocating, the current stream, and the arrays that it would misdescribe.

A framework is imported only once one of its arrays has been seen.
"""
import functools
import importlib
from collections.abc import Callable, Sequence
from typing import Any

from ._core import View, current_stream


class NotPlain(ValueError):
    """An array whose memory alone does not stand for it."""


class Framework:
    """Any producer of DLPack."""

    is_mutable = True

    def __init__(self, module: str | None = None) -> None:
        self.module: Any = module and importlib.import_module(module)

    # The stream that orders the framework's work on the array's device, if it has such a one.
    stream: Callable[[Any], int | None] = staticmethod(current_stream)

    def check(self, array: Any, name: str) -> None:
        """Raises NotPlain, or another ValueError for an array that the framework is watching."""

    view: Callable[[Any, str, int], View] = View

    def empty(self, like: Any, shape: Sequence[int], dtype: str | None) -> Any:
        """A dense array on the device of `like`, by default of its type."""
        if not hasattr(like, "__array_namespace__"):
            raise TypeError(f"tilepose cannot allocate a {type(like).__name__}; pass `out`")
        space = like.__array_namespace__()
        return space.empty(tuple(shape), dtype=type_in(space, dtype) if dtype else like.dtype, device=like.device)

    def zeros(self, like: Any, shape: Sequence[int], dtype: str) -> Any:
        array = self.empty(like, shape, dtype)
        array[...] = 0
        return array

    def narrow_type(self, dtype: str) -> str:
        """What stands for an 8-bit or 4-bit float."""
        return "uint8"

    def note_write(self, array: Any) -> None:
        """Called for an array of the user's that has been written."""


class NumPy(Framework):
    def stream(self, array: Any) -> int | None:
        return 0

    def check(self, array: Any, name: str) -> None:
        if type(array) is not self.module.ndarray and isinstance(array, self.module.ma.MaskedArray):
            raise NotPlain(f"{name} is a masked array, whose mask would not move; pass its data and its mask apart")

    def view(self, array: Any, name: str, stream: int) -> View:
        try:
            return View(array, name, stream)
        except BufferError:
            return self.view_as_bytes(array, name, stream)

    def view_as_bytes(self, array: Any, name: str, stream: int) -> View:
        """DLPack lacks some of the types, and counts strides in whole elements."""
        if array.dtype.hasobject:
            raise TypeError(f"{name} holds Python objects")
        view = View(self.module.asarray(array)[..., None].view("uint8"), name, stream)
        view.join_last_axis(str(array.dtype))
        return view

    def empty(self, like: Any, shape: Sequence[int], dtype: str | None) -> Any:
        return self.module.empty(shape, dtype or like.dtype)


class CuPy(NumPy):
    check = Framework.check
    view = NumPy.view_as_bytes  # CuPy would round such a stride, where NumPy refuses it

    def stream(self, array: Any) -> int | None:
        return self.module.cuda.get_current_stream(array.device.id).ptr

    def empty(self, like: Any, shape: Sequence[int], dtype: str | None) -> Any:
        with like.device:
            return super().empty(like, shape, dtype)

    def zeros(self, like: Any, shape: Sequence[int], dtype: str) -> Any:
        with like.device:
            return self.module.zeros(shape, dtype)


class Jax(Framework):
    is_mutable = False

    def zeros(self, like: Any, shape: Sequence[int], dtype: str) -> Any:
        return self.module.zeros(shape, dtype, device=like.device)

    def narrow_type(self, dtype: str) -> str:
        return dtype if hasattr(self.module, dtype) else "uint8"


class PyTorch(Framework):
    def __init__(self, module: str | None = None) -> None:
        super().__init__(module)
        self.is_tracing = self.module._C._is_tracing
        self.dispatch_modes = self.module._C._len_torch_dispatch_stack
        self.forward_ad = self.module.autograd.forward_ad

    def check(self, array: Any, name: str) -> None:
        if array.is_conj():
            raise NotPlain(f"{name} is lazily conjugated; call resolve_conj() on it first")
        if array.is_neg():
            raise NotPlain(f"{name} is lazily negated; call resolve_neg() on it first")
        if self.is_tracing() or (self.dispatch_modes() > 0 and self.is_making_a_graph()):
            raise ValueError("PyTorch is tracing, and the trace would lack this call; use tilepose.torch")
        # DLPack would add the offset to a null pointer.
        if array.data_ptr() == array.storage_offset() * array.itemsize and array.numel() > 0:
            raise NotPlain(f"{name} has no memory of its own: it is meta, freed, or a wrapper such as a DTensor")
        if (array.requires_grad and self.module.is_grad_enabled()) or (
                self.forward_ad._current_level >= 0 and self.forward_ad.unpack_dual(array).tangent is not None):
            raise ValueError(f"{name} requires a gradient, which this call would lose; use tilepose.torch, or detach()")

    def is_making_a_graph(self) -> bool:
        return self.module._C._get_dispatch_mode(self.module._C._TorchDispatchModeKey.PROXY) is not None

    def empty(self, like: Any, shape: Sequence[int], dtype: str | None) -> Any:
        # DLPack's own allocator gives a tensor that record_stream() does not protect.
        if dtype is None and shape:
            return like.new_empty(*shape)  # the form that PyTorch parses soonest
        return like.new_empty(shape, dtype=dtype and type_in(self.module, dtype))

    def zeros(self, like: Any, shape: Sequence[int], dtype: str) -> Any:
        return like.new_zeros(shape, dtype=type_in(self.module, dtype))

    def narrow_type(self, dtype: str) -> str:
        return dtype

    def note_write(self, array: Any) -> None:
        self.module.autograd.graph.increment_version(array)


def type_in(module: Any, dtype: str) -> Any:
    if not hasattr(module, dtype):
        raise TypeError(f"{module.__name__} has no type {dtype!r}")
    return getattr(module, dtype)


_BY_PACKAGE = {
    "torch": (PyTorch, "torch"),
    "numpy": (NumPy, "numpy"),
    "cupy": (CuPy, "cupy"),
    "jax": (Jax, "jax.numpy"),
    "jaxlib": (Jax, "jax.numpy"),
}


@functools.cache
def _framework(kind: type[Framework], module: str | None) -> Framework:
    return kind(module)


def _find_framework(array_type: type) -> Framework:
    for base in array_type.__mro__:
        package = base.__module__.partition(".")[0]
        if package in _BY_PACKAGE and hasattr(base, "__dlpack__"):
            return _framework(*_BY_PACKAGE[package])
    return _framework(Framework, None)


framework_of: Callable[[type], Framework] = functools.lru_cache(maxsize=64)(_find_framework)
