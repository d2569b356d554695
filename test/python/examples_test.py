"""The examples check their own results. On the emulator they take tiny inputs."""
import runpy
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "example" / "python"


@pytest.mark.parametrize("name", ["classify_frames", "swin"])
def test_example(name, monkeypatch, capsys):
    pytest.importorskip("timm")
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.setattr("sys.argv", [name, "--batch=1", "--rounds=1"])
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    assert "with tilepose" in capsys.readouterr().out
