#!/usr/bin/env python3
"""Checks the layers of cumem/: no include points up, and core/ and transfer/ have no circle of calls.

Usage: .ci/layers.py BUILD_DIR, from the top of the checkout. The library must be built there.
"""

import graphlib
import json
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

# Lowest first. A folder may include itself, those before it, and the installed headers in cumem/ itself.
LIBRARY = [
    "base", "host", "driver", "emulator",
    "core/gpu", "core/order", "core/backing", "core/pool",
    "transfer/staging", "transfer/copy", "transfer/scatter", "transfer/file",
    "objects/common", "objects/context", "objects/memory", "objects/tensor", "objects/interop", "objects/io",
    "objects/kernel",
]  # fmt: skip

ALLOWED = {
    "": [],
    **{folder: LIBRARY[:index] for index, folder in enumerate(LIBRARY)},
    # These stand on the public API. The benchmark also times the driver itself.
    "gst": [],
    "python": [],
    "tool": [],
    "tool/bench": ["tool", "driver"],
}

INCLUDE = re.compile(r'^\s*#\s*include\s*(?:"([^"]+)"|<(cumem/[^>]+)>)', re.MULTILINE)


def find_layer(path: Path) -> str | None:
    """The layer of a path under cumem/: the empty string for an installed header, None for an unknown folder."""
    if path.parent == Path("cumem"):
        return ""
    folders = (str(folder.relative_to("cumem")) for folder in path.parents[:-2])
    return next((folder for folder in folders if folder in ALLOWED), None)


def check_includes() -> Iterator[str]:
    for path in sorted(Path("cumem").rglob("*.[ch]")):
        layer = find_layer(path)
        if layer is None or (layer == "" and path.suffix == ".c"):
            yield f"{path}: is in no layer; move it into one, or add its folder to .ci/layers.py"
            continue

        for quoted, bracketed in INCLUDE.findall(path.read_text()):
            header = Path(quoted or bracketed)
            if header == Path("config.h"):
                continue
            if header.parts[0] != "cumem" or ".." in header.parts:
                yield f'{path}: write "{header}" from the root, as "cumem/..."'
            elif find_layer(header) not in ("", layer, *ALLOWED[layer]):
                yield f"{path}: includes {header}, which is not in a layer below"


def list_symbols(object_file: Path, option: str) -> list[str]:
    return subprocess.check_output(["nm", "--extern-only", "--just-symbols", option, object_file], text=True).split()


def check_calls(build: Path) -> Iterator[str]:
    objects = {
        entry["file"].rpartition("cumem/")[2]: build / entry["output"]
        for entry in json.loads((build / "compile_commands.json").read_text())
        if re.search(r"cumem/(core|transfer)/", entry["file"]) and "libcumem-static" in entry["output"]
    }
    definers = {symbol: source for source, file in objects.items() for symbol in list_symbols(file, "--defined-only")}
    callees = {
        source: {definers[symbol] for symbol in list_symbols(file, "--undefined-only") if symbol in definers}
        for source, file in objects.items()
    }
    try:
        graphlib.TopologicalSorter(callees).prepare()
    except graphlib.CycleError as error:
        yield "These files call each other in a circle: " + " -> ".join(reversed(error.args[1]))


if __name__ == "__main__":
    sys.exit("\n".join([*check_includes(), *check_calls(Path(sys.argv[1]))]) or None)
