"""script/check/sync_snippets.py on a small project of its own."""
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "script/check/sync_snippets.py"
PAGE = "Größe\n\n<!-- snippet: a.cpp one -->\n```cpp\n{}```\n\n```sh\nmake\n```\n"


class SyncSnippets(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        self.page = self.root / "README.md"
        (self.root / "a.cpp").write_text("void f() {\n  // [snippet one]\n  g('\\n');\n  // [end]\n}\n")

    def run_script(self, *flags: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run([sys.executable, SCRIPT, "--root", self.root, *flags], capture_output=True, text=True)

    def test_a_stale_block_fails_until_refreshed(self) -> None:
        for line_end in ("\n", "\r\n"):
            stale = PAGE.format("old();\n").replace("\n", line_end).encode()
            self.page.write_bytes(stale)
            result = self.run_script()
            self.assertEqual((result.returncode, self.page.read_bytes()), (1, stale))
            self.assertIn("README.md:3: differs from a.cpp", result.stderr)
            self.assertEqual(self.run_script("--refresh").returncode, 0)
            self.assertEqual(self.page.read_bytes(), PAGE.format("g('\\n');\n").replace("\n", line_end).encode())
            self.assertEqual(self.run_script().returncode, 0)

    def test_a_block_without_a_source_fails_and_is_kept(self) -> None:
        for comment, cause in (("", "has no '<!-- snippet"), ("<!-- snippet: b.cpp one -->\n", "no file b.cpp"),
                               ("<!-- snippet: a.cpp two -->\n", "0 parts marked '// [snippet two]'")):
            text = comment + "```cpp\nmine();\n```\n"
            self.page.write_text(text)
            result = self.run_script("--refresh")
            self.assertEqual((result.returncode, self.page.read_text()), (1, text))
            self.assertIn(cause, result.stderr)


if __name__ == "__main__":
    unittest.main()
