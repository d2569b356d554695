"""One peer in a process of its own, so that its crash, hang or device fault costs one case."""

import contextlib
import multiprocessing
from multiprocessing.connection import Connection

from benchmark_runs import Row
from peer_case import Case, Unsupported

PATIENCE_SECONDS = 180


def described(error: Exception) -> str:
    return f"{type(error).__name__}: {' '.join(str(error).split())[:300]}"


def serve(name: str, pipe: Connection) -> None:
    """Answers first with the peer's version, or a note on why it is missing, and then once for each case."""
    try:
        import torch
        from peer_problem import Problem, WrongResult
        from peers import PEERS
        peer = PEERS[name]()
    except Exception as error:
        pipe.send({"result": "skipped", "note": described(error)})
        return
    pipe.send({"result": "ok", "version": peer.version})
    while True:
        case, benchmark_copy_ms = pipe.recv()
        try:
            if case.timing not in peer.timings:
                raise Unsupported("not run from a graph")
            if case.strides and not peer.takes_views:
                raise Unsupported("dense inputs only")
            problem = Problem(case)
            ms = peer.milliseconds(problem)
            copy_ms = problem.copy_ms() if case.timing == "stream" and not case.strides else benchmark_copy_ms
            answer = {"result": "ok", "ms": f"{ms:.6f}", "reference_ms": f"{copy_ms:.6f}",
                      "share": f"{copy_ms / ms:.4f}"}
        except Unsupported as error:
            answer = {"result": "skipped", "note": f"does {error}"}
        except Exception as error:
            answer = {"result": "wrong" if isinstance(error, WrongResult) else "failed", "note": described(error)}
        try:
            torch.cuda.synchronize()
        except RuntimeError:
            answer["restart"] = "the device is unusable for this process"
        pipe.send(answer)


def fill_compile_cache(cases: list[Case]) -> None:
    """Errors are left for the timed run to meet and report."""
    with contextlib.suppress(Exception):
        from peers import Compiled
        peer = Compiled()
        for case in cases:
            with contextlib.suppress(Exception):
                peer.fill_cache(case)


class Worker:
    """Starts loading at once. The first receive() waits for that."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.start()

    def start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self.process = context.Process(target=serve, args=(self.name, far_end), daemon=True)
        self.process.start()
        far_end.close()

    def stop(self) -> None:
        self.process.kill()
        self.process.join()

    def receive(self) -> Row:
        try:
            if self.pipe.poll(PATIENCE_SECONDS):
                answer: Row = self.pipe.recv()
                return answer
            note = f"no answer in {PATIENCE_SECONDS} s"
        except (EOFError, OSError):
            note = "its process ended"
        return {"result": "failed", "note": note, "restart": note}

    def measure(self, case: Case, benchmark_copy_ms: float) -> Row:
        """From a graph, the yardstick is tile_benchmark's copy kernel, and for a view its copy of the same traffic."""
        with contextlib.suppress(OSError):  # receive() reports a process that has ended
            self.pipe.send((case, benchmark_copy_ms))
        answer = self.receive()
        if answer.pop("restart", None):
            self.stop()
            self.start()
            self.receive()
        return answer
