"""Includes run one way through the layers, and what differs between vendors stays in platform/."""
import re
import unittest
from pathlib import Path

LIBRARY = Path(__file__).resolve().parents[2] / "include" / "tilepose"
LAYERS = ["platform", "core", "numeric", "layout", "thread", "block", "kernel", "plan", "device", "distributed"]

# What each folder, or top-level header, may include. host/ is the check on the planner, so it never sees it.
ALLOWED = {layer: LAYERS[:depth + 1] for depth, layer in enumerate(LAYERS)}
ALLOWED["host"] = ALLOWED["numeric"] + ["host"]
ALLOWED["distributed.hpp"] = ALLOWED["distributed"]
ALLOWED["operations.hpp"] = ALLOWED["numeric"]
ALLOWED["quantize.hpp"] = ALLOWED["device"]
ALLOWED["tile.hpp"] = ALLOWED["block"]
ALLOWED["tilepose.hpp"] = ALLOWED["device"] + ["tile.hpp"]

INCLUDE = re.compile(r'^\s*#\s*include\s*([<"][^>"]+)', re.MULTILINE)
STANDARD_HEADER = re.compile(r"<[a-z_]+")
COMMENT_OR_STRING = re.compile(r'//[^\n]*|/\*.*?\*/|"(?:\\.|[^"\\\n])*"', re.DOTALL)
VENDOR_NAME = re.compile(r"\b(?:__(?:HIP|CUDA|NVCC|AMDGCN|GFX|gfx|nv_|hip_|builtin_amdgcn)\w*|(?:hip|cuda)[A-Z]\w*"
                         r"|TILEPOSE_(?:PLATFORM_\w+|EMULATE)\b|asm\b|__asm\w*)")


def faults(name: str, source: str) -> "list[str]":
    """What the header `name`, such as block/tile_view.hpp, does against the rules."""
    layer = name.split("/")[0]
    if layer not in ALLOWED:
        return [f"{name} belongs to no layer"]
    found = []
    for include in INCLUDE.findall(source):
        target = include[1:].removeprefix("tilepose/")
        if target == include[1:]:
            allowed = include[0] == "<" if layer == "platform" else bool(STANDARD_HEADER.fullmatch(include))
        elif target == "platform/runtime.hpp":  # it allocates and throws, which the host calls never do
            allowed = layer == "host"
        else:
            allowed = target.split("/")[0] in ALLOWED[layer] and ".." not in target
        if not allowed:
            found.append(f"{name} includes {include[1:]}")
    if layer != "platform":
        found += [f"{name} uses {word}" for word in VENDOR_NAME.findall(COMMENT_OR_STRING.sub("", source))]
    return found


class LayersTest(unittest.TestCase):
    def test_the_library_keeps_the_rules(self) -> None:
        headers = {path.relative_to(LIBRARY).as_posix(): path.read_text("utf-8") for path in LIBRARY.rglob("*.hpp")}
        self.assertEqual({name.split("/")[0] for name in headers}, set(ALLOWED))
        found = [fault for name, source in headers.items() for fault in faults(name, source)]
        self.assertFalse(found, "\n".join(found))

    def test_the_teaching_examples_use_only_public_names(self) -> None:
        sources = list((LIBRARY.parents[1] / "example" / "teaching").glob("*.[ch]pp"))
        self.assertTrue(sources)
        private = re.compile(r'detail::|TILEPOSE_DETAIL|"common/')
        self.assertEqual([path.name for path in sources if private.search(path.read_text("utf-8"))], [])

    def test_each_rule_can_fail(self) -> None:
        for name, source in [
            ("core/a.hpp", '#include "tilepose/block/b.hpp"'), ("core/a.hpp", '#include "../block/b.hpp"'),
            ("host/a.hpp", "#include <tilepose/device/b.hpp>"), ("tile.hpp", '#include "tilepose/kernel/b.hpp"'),
            ("tilepose.hpp", '#include "tilepose/host/b.hpp"'), ("thread/a.hpp", "#include <hip/hip_runtime.h>"),
            ("device/a.hpp", '#include "tilepose/platform/runtime.hpp"'), ("block/a.hpp", "#ifdef __gfx950__"),
            ("device/a.hpp", "#if defined(TILEPOSE_PLATFORM_HIP)"), ("device/a.hpp", "cudaGetDevice(&d);"),
            ("extra/a.hpp", ""),
        ]:
            with self.subTest(name=name, source=source):
                self.assertEqual(len(faults(name, source)), 1)


if __name__ == "__main__":
    unittest.main()
