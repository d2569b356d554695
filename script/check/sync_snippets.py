#!/usr/bin/env python3
"""Checks that every C++ block in README.md and docs/ equals a marked part of a source file that the build compiles.

In the source:    // [snippet NAME]  ...  // [end]
In the page:      <!-- snippet: PATH NAME -->  on the line before the ```cpp block
"""
import argparse
import re
import sys
import textwrap
from pathlib import Path

BLOCK = re.compile(r"^(?:<!-- snippet: (?P<path>\S+) (?P<name>\S+) -->\r?\n)?```(?:cpp|c\+\+)\r?\n(?P<code>.*?)^```",
                   re.MULTILINE | re.DOTALL)


def read(path: Path) -> str:
    """Keeps the file's line ends."""
    return path.read_bytes().decode("utf-8")


def marked_code(root: Path, path: str, name: str) -> str:
    if not (root / path).is_file():
        raise LookupError(f"there is no file {path}")
    pattern = rf"^ *// \[snippet {re.escape(name)}\]\n(.*?)^ *// \[end\]$"
    found = re.findall(pattern, read(root / path).replace("\r\n", "\n"), re.MULTILINE | re.DOTALL)
    if len(found) != 1:
        raise LookupError(f"{path} has {len(found)} parts marked '// [snippet {name}]' ... '// [end]', not 1")
    return textwrap.dedent(found[0]).strip("\n") + "\n"


def sync_page(root: Path, page: Path, refresh: bool) -> list[str]:
    """Returns the problems that remain."""
    text = read(page)
    problems = []

    def current_form(block: re.Match[str]) -> str:
        line = text.count("\n", 0, block.start()) + 1
        place = f"{page.relative_to(root)}:{line}"
        try:
            if block["path"] is None:
                raise LookupError("this C++ block has no '<!-- snippet: PATH NAME -->' on the line before it")
            code = marked_code(root, block["path"], block["name"]).replace("\n", "\r\n" if "\r\n" in text else "\n")
        except LookupError as error:
            problems.append(f"{place}: {error}")
            return block[0]
        if code != block["code"] and not refresh:
            problems.append(f"{place}: differs from {block['path']}; run script/check/sync_snippets.py --refresh")
        return text[block.start():block.start("code")] + code + "```"

    refreshed = BLOCK.sub(current_form, text)
    if refresh and refreshed != text:
        page.write_bytes(refreshed.encode("utf-8"))
    return problems


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--refresh", action="store_true", help="copy the sources' code into the pages")
    parser.add_argument("--root", type=Path, default=Path(__file__).resolve().parents[2], help="the project's folder")
    arguments = parser.parse_args()
    pages = sorted([*arguments.root.glob("README.md"), *arguments.root.glob("docs/**/*.md")])
    if not pages:
        parser.error(f"{arguments.root} has no README.md and no docs/*.md")
    problems = [problem for page in pages for problem in sync_page(arguments.root, page, arguments.refresh)]
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
