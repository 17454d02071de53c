#!/usr/bin/env python3
"""Runs the code that the README and the manual show. Each block of C, Python, JavaScript or Vala is a whole program."""

import argparse
import ast
import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^( *)```(c|python|js|vala)\n(.*?)^\1```$", re.M | re.S)
OPTIONAL_MODULES = {"cupy", "jax", "numpy", "safetensors", "torch"}
SUFFIXES = {"c": ".c", "python": ".py", "js": ".js", "vala": ".vala"}


class Absent(Exception):
    """Something that a block needs, and that Cumem does not."""


def find_blocks():
    for page in [*SOURCE.glob("README.md"), *sorted(SOURCE.glob("docs/*.md"))]:
        text = page.read_text()
        for match in BLOCK.finditer(text):
            line = text.count("\n", 0, match.start()) + 1
            yield f"{page.relative_to(SOURCE)}:{line}", match[2], re.sub(f"(?m)^{match[1]}", "", match[3])


def require_imports(code):
    for node in ast.walk(ast.parse(code)):
        names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
        names += [node.module] if isinstance(node, ast.ImportFrom) else []
        for module in OPTIONAL_MODULES & {name.split(".")[0] for name in names}:
            if not importlib.util.find_spec(module):
                raise Absent(module)


def require_program(name):
    if not shutil.which(name):
        raise Absent(name)
    return name


def compile_c(file, options, *extra):
    flags = subprocess.check_output(["pkg-config", "--cflags", "--libs", "gio-unix-2.0"], text=True)
    build = options.build
    cumem = [f"-I{SOURCE}", f"-I{build}", f"-L{build}/cumem", "-lcumem-1.0"]
    return [*shlex.split(options.cc), *extra, file, "-o", "program", *cumem, *shlex.split(flags)]


def list_commands(language, file, options):
    if "CumemGst" in file.read_text() and not (options.build / "cumem/gst/CumemGst-1.0.typelib").exists():
        raise Absent("GStreamer")
    if language == "python":
        require_imports(file.read_text())
        return [[sys.executable, file]]
    if language == "js":
        return [[require_program("gjs"), "-m", file]]
    if language == "c":
        return [compile_c(file, options, "-Wall", "-Werror"), ["./program"]]
    if not (options.build / "cumem/cumem-1.0.vapi").exists():
        raise Absent("the VAPI")
    # The file that names the VAPI's dependencies is made only for the install.
    packages = ["--vapidir", options.build / "cumem", "--pkg=cumem-1.0", "--pkg=gio-2.0"]
    valac = [require_program("valac"), "--ccode", *packages, file.name]
    return [valac, compile_c(file.with_suffix(".c"), options, "-w"), ["./program"]]


def run_block(language, code, options):
    environment = dict(os.environ, CUMEM_DRIVER="emulated")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "block" + SUFFIXES[language])
        file.write_text(code)
        for command in list_commands(language, file, options):
            subprocess.check_output(command, cwd=folder, env=environment, stderr=subprocess.STDOUT, timeout=60)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--cc", required=True)
    options = parser.parse_args()

    blocks = list(find_blocks())
    print(f"1..{len(blocks)}" if blocks else "1..1\nnot ok 1 no page has a block of code")
    for number, (place, language, code) in enumerate(blocks, 1):
        try:
            run_block(language, code, options)
            print(f"ok {number} {place} {language}")
        except Absent as absent:
            print(f"ok {number} {place} {language} # SKIP needs {absent}")
        except (SyntaxError, subprocess.SubprocessError) as error:
            print(f"not ok {number} {place} {language}")
            print(place, error, (getattr(error, "output", None) or b"").decode(errors="replace"), file=sys.stderr)


if __name__ == "__main__":
    main()
