"""The arrays of one call: where it runs, and the checks that all calls share."""
from collections.abc import Sequence
from typing import Any

from . import _core
from ._core import View
from ._frameworks import Framework, framework_of


def _not_shared(name: str, error: Exception) -> ValueError:
    cause = str(error).partition("\n")[0]  # PyTorch appends a backtrace
    return ValueError(f"{name} cannot be shared through DLPack: {cause}")


class Call:
    """Runs on the device of `x`, and on the current stream of the framework that gets the result."""

    __slots__ = ("like", "framework", "stream", "waits", "source", "written")

    def __init__(self, x: Any, out: Any = None) -> None:
        # A small call's time is mostly spent here, so the common case calls no method of this class.
        self.like = like = x if out is None else out
        self.framework = framework = framework_of(type(like))
        self.written: list[tuple[Framework, Any]] = []
        name = "x" if out is None else "out"
        try:
            framework.check(like, name)
            stream = framework.stream(like)
            self.stream = stream or 0
            # Unless one stream orders all the arrays' uses, their memory is safe only while the call lasts.
            self.waits = stream is None
            self.source = framework.view(x, "x", self.stream) if out is None else self._view(x, "x")
        except (BufferError, RuntimeError) as error:
            raise _not_shared(name, error) from error

    def _view(self, array: Any, name: str) -> View:
        framework = framework_of(type(array))
        if framework is not self.framework:
            self.waits = True
        try:
            framework.check(array, name)
            return framework.view(array, name, self.stream)
        except (BufferError, RuntimeError) as error:
            raise _not_shared(name, error) from error

    def read(self, array: Any, name: str, dtype: str) -> View:
        view = self._view(array, name)
        if view.device != self.source.device:
            raise ValueError(f"{name} is on device {view.device}, but x is on device {self.source.device}")
        if view.dtype != dtype:
            raise TypeError(f"the dtype of {name} is {view.dtype}, but it must be {dtype}")
        return view

    def write(self, array: Any, name: str, dtype: str) -> View:
        view = self.read(array, name, dtype)
        framework = framework_of(type(array))
        if not (view.is_writable and framework.is_mutable):
            raise ValueError(f"{name} is read-only")
        self.written.append((framework, array))
        return view

    def new(self, shape: Sequence[int], dtype: str | None = None) -> tuple[Any, View]:
        array = self.framework.empty(self.like, shape, dtype)
        view = self.framework.view(array, "the result", self.stream)
        if dtype is not None and view.dtype != dtype:
            raise TypeError(f"for the dtype {dtype!r} the framework gives {view.dtype}; name a type that it keeps, "
                            f"with its bits, such as {view.dtype!r}")
        return array, view

    def new_floats(self, shape: Sequence[int]) -> tuple[Any, View]:
        """They are zeros."""
        array = self.framework.zeros(self.like, shape, "float32")
        return array, self.read(array, "the result", "float32")

    def output(self, out: Any, shape: list[int], dtype: str | None = None) -> tuple[Any, View]:
        """The user's `out`, or a new array if that is None."""
        if out is None:
            return self.new(shape, dtype)
        view = self.write(out, "out", dtype or self.source.dtype)
        if view.shape != shape:
            raise ValueError(f"the shape of out is {tuple(view.shape)}, but that of the result is {tuple(shape)}")
        return out, view

    def dense_source(self) -> View:
        """`x`, or a dense copy of it."""
        if self.source.is_dense:
            return self.source
        _, copy = self.new(self.source.shape)
        _core.permute(self.source, copy, range(len(copy.shape)), self.stream)
        return copy

    def finish(self) -> None:
        for framework, array in self.written:
            framework.note_write(array)
        if self.waits:
            _core.synchronize(self.source.device, self.stream)


def dtype_name(dtype: Any) -> str | None:
    """The name that all frameworks share, from any one's type, or from that name."""
    return None if dtype is None else getattr(dtype, "__name__", None) or str(dtype).removeprefix("torch.")


def matrix_axes(view: View) -> tuple[list[int], int, int]:
    """The batch's extents, the rows and the columns."""
    if len(view.shape) < 2:
        raise ValueError(f"x has the shape {tuple(view.shape)}, but this call needs at least two axes")
    *batch, rows, cols = view.shape
    return batch, rows, cols
