"""Which GPU the scripts find, and which compiler they take for it, on made-up machines."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SETTINGS = ("HSA_OVERRIDE", "ROCM_PATH", "CUDA", "TILEPOSE_")


class Machine(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.system = Path(folder.name)
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith(SETTINGS)}
        self.environment["PATH"] = f"{self.system}/bin:{os.environ['PATH']}"
        self.program("bin/nvidia-smi", "exit 9")

    def write(self, name: str, text: str) -> Path:
        path = self.system / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def program(self, name: str, script: str) -> None:
        self.write(name, f"#!/bin/sh\n{script}\n").chmod(0o755)

    def compiler(self, name: str, known: str, refusal: str) -> None:
        self.program(name, f'case "$*" in *={known}*) ;; *) echo "{refusal}" >&2; exit 1 ;; esac')

    def run_command(self, *command: str, status: int = 0, **variables: str) -> str:
        done = subprocess.run(command, env={**self.environment, **variables}, capture_output=True, text=True)
        self.assertEqual(done.returncode, status, done.stdout + done.stderr)
        return " ".join((done.stdout + done.stderr).split())


class Detection(Machine):
    def detect(self, *versions: int, status: int = 0, **variables: str) -> str:
        """Node 0 is the processor."""
        self.write("dev/kfd", "")
        for node, version in enumerate([0, *versions]):
            self.write(f"sys/class/kfd/kfd/topology/nodes/{node}/properties", f"gfx_target_version {version}\n")
        return self.run_command("sh", str(ROOT / "script/toolchain/detect-gpu.sh"), str(self.system), status=status,
                                **variables)

    def test_each_architecture_is_named_once(self) -> None:
        self.assertEqual(self.detect(90402, 90010, 90402), "hip gfx90a gfx942")

    def test_an_override_replaces_every_gpu(self) -> None:
        self.assertEqual(self.detect(100301, 100302, HSA_OVERRIDE_GFX_VERSION="10.3.0"), "hip gfx1030")
        self.assertEqual(self.detect(90012, 90012, HSA_OVERRIDE_GFX_VERSION="9.0.10"), "hip gfx90a")

    def test_the_override_of_one_node_comes_first(self) -> None:
        self.assertEqual(self.detect(110002, 100302, HSA_OVERRIDE_GFX_VERSION="11.0.0",
                                     HSA_OVERRIDE_GFX_VERSION_2="10.3.0"), "hip gfx1030 gfx1100")

    def test_an_override_makes_no_gpu(self) -> None:
        self.assertEqual(self.detect(HSA_OVERRIDE_GFX_VERSION="11.0.0"), "emulator")

    def test_a_bad_override_is_named(self) -> None:
        self.assertIn("'gfx1100': expected", self.detect(110002, status=2, HSA_OVERRIDE_GFX_VERSION="gfx1100"))


class Choice(Machine):
    def call(self, function: str, **variables: str) -> str:
        return self.run_command("sh", "-ec", f'root=$0; . "$1"; {function}', str(self.system / "checkout"),
                                str(ROOT / "script/toolchain/common.sh"), status=0, **variables)

    def choose(self, detected: str, **variables: str) -> str:
        self.write("checkout/script/toolchain/detect-gpu.sh", f"echo {detected}")
        return self.call("choose_platform", **variables)

    def configure(self, arch: str, **variables: str) -> str:
        return self.run_command(shutil.which("cmake") or "cmake", "-S", str(ROOT), "-B", str(self.system / "build"),
                                f"-DTILEPOSE_ARCH={arch}", status=1, **variables)

    def test_the_scripts_and_cmake_both_prefer_rocm_path(self) -> None:
        self.compiler("bin/hipcc", "gfx90a", "error: invalid target ID")
        self.compiler("rocm/bin/hipcc", "gfx942", "error: invalid target ID")
        rocm = str(self.system / "rocm")
        self.assertIn("using the GPU: hip gfx942", self.choose("hip gfx942", ROCM_PATH=rocm))
        self.assertIn(f"needs a newer hipcc than {rocm}/bin/hipcc", self.choose("hip gfx90a", ROCM_PATH=rocm))
        self.assertIn(f"{rocm}/bin/hipcc cannot compile for gfx90a", self.configure("gfx942;gfx90a", ROCM_PATH=rocm))

    def test_cmake_passes_over_another_rocm_on_its_own_path(self) -> None:
        for rocm in "one", "other":
            self.compiler(f"{rocm}/bin/hipcc", "gfx90a", "error: invalid target ID")
        said = self.configure("gfx942", ROCM_PATH=f"{self.system}/one", CMAKE_PREFIX_PATH=f"{self.system}/other")
        self.assertIn("one/bin/hipcc cannot", said)

    def test_a_folder_is_configured_again_for_another_rocm(self) -> None:
        self.program("bin/cmake", "echo configuring")
        self.write("checkout/script/toolchain/detect-gpu.sh", "echo hip gfx90a")
        self.write("checkout/build/Makefile", "")
        self.write("checkout/build/CMakeCache.txt", "TILEPOSE_PLATFORM:STRING=hip\nTILEPOSE_ARCH:STRING=gfx90a\n"
                   f"CMAKE_HOME_DIRECTORY:INTERNAL={self.system}/checkout\n"
                   f"CMAKE_CXX_COMPILER:STRING={self.system}/old/bin/hipcc\n")
        for rocm in "old", "new":
            self.compiler(f"{rocm}/bin/hipcc", "gfx90a", "")
            said = self.call("configure_for_this_machine", ROCM_PATH=f"{self.system}/{rocm}/")
            self.assertEqual("configuring" in said, rocm == "new", said)

    def test_a_gpu_that_nvcc_has_dropped_is_named(self) -> None:
        self.compiler("bin/nvcc", "sm_90", "nvcc fatal   : Unsupported gpu architecture")
        self.assertIn("using the GPU: cuda sm_90", self.choose("cuda sm_90"))
        self.assertIn("emulator, because the NVIDIA GPU (sm_70) is too old", self.choose("cuda sm_70"))
        self.assertIn("nvcc cannot compile for sm_70", self.configure("sm_90;70"))


if __name__ == "__main__":
    unittest.main()
