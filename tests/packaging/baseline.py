#!/usr/bin/env python3
"""Usage: baseline.py check|write BUILD_DIR. Holds a build against the API that has been promised.

Additions pass. Anything that is removed or changed fails, in the library's ABI or in the GIR.
"""

import difflib
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

HERE = Path(__file__).resolve().parent


class Library(NamedTuple):
    folder: str
    name: str
    namespace: str
    abi: Path
    symbols: Path


LIBRARIES = [
    Library(folder, name, namespace, HERE / f"{prefix}abi-{platform.machine()}.xml", HERE / f"{prefix}gir-symbols.txt")
    for folder, name, namespace, prefix in [
        ("cumem", "cumem", "Cumem", ""),
        ("cumem/gst", "cumem-gst", "CumemGst", "gst-"),
    ]
]

# What a caller in another language depends on. Parameters' names count, since Python and Vala can pass by name.
ATTRIBUTES = """identifier parent value bits throws direction caller-allocates transfer-ownership nullable optional
scope closure destroy length fixed-size introspectable writable construct construct-only final error-domain""".split()
PROSE = re.compile(r"doc.*|source-position|attribute")
INLINE = {"return-value", "parameters", "parameter", "instance-parameter", "type", "array", "varargs"}


def local(name):
    return name.rpartition("}")[2]


def describe(element):
    """An element's own attributes and its signature, on one line."""
    attributes = {local(key): value for key, value in element.attrib.items()}
    words = [element.get("name")] if element.get("name") else []
    words += [f"{key}={attributes[key]}" for key in ATTRIBUTES if attributes.get(key, "none") != "none"]
    words += [f"({describe(child)})" for child in element if local(child.tag) in INLINE]
    return " ".join(words)


def list_symbols(parent, path=""):
    fields = 0
    for element in parent:
        tag = local(element.tag)
        if tag in INLINE or PROSE.fullmatch(tag) or (tag == "constant" and "VERSION" in element.get("name")):
            continue
        if tag == "field":
            tag, fields = f"field-{fields}", fields + 1
        yield f"{tag} {path}{describe(element)}"
        yield from list_symbols(element, f"{path}{element.get('name')}.")


def read_gir(build, library):
    namespace = ElementTree.parse(build / library.folder / f"{library.namespace}-1.0.gir").find("{*}namespace")
    return sorted(list_symbols(namespace))


def dump_abi(build, library):
    options = """--drop-private-types --drop-undefined-syms --no-corpus-path --no-comp-dir-path --no-show-locs
    --no-elf-needed --no-parameter-names --exported-interfaces-only --type-id-style hash""".split()
    # A type is public if its header's name is found in this folder. The private headers lie beside the public ones.
    with tempfile.TemporaryDirectory() as public:
        for header in HERE.parents[1].glob(f"{library.folder}/*.h"):
            if "_INSIDE" in header.read_text():
                shutil.copy(header, public)
        binary = build / library.folder / f"lib{library.name}-1.0.so"
        return subprocess.check_output(["abidw", *options, "--headers-dir", public, binary], text=True)


def check_gir(build, library):
    now = read_gir(build, library)
    lost = sorted(set(library.symbols.read_text().splitlines()) - set(now))
    for line in lost:
        print("-", line)
        for closest in difflib.get_close_matches(line, now, n=1, cutoff=0.9):
            print("+", closest)
    return not lost


def check_abi(build, library):
    if not library.abi.exists():
        print(f"There is no baseline of the ABI for {platform.machine()}; only the GIR is compared.")
        return True
    now = build / library.abi.name
    now.write_text(dump_abi(build, library))
    return subprocess.run(["abidiff", "--no-added-syms", library.abi, now]).returncode == 0


def main(action, build):
    if action == "write":
        for library in LIBRARIES:
            library.symbols.write_text("".join(f"{line}\n" for line in read_gir(build, library)))
            library.abi.write_text(dump_abi(build, library))
        return

    verdicts = [check(build, library) for library in LIBRARIES for check in (check_gir, check_abi)]
    if not all(verdicts):
        sys.exit("The promised API was changed. Restore it, and add a new symbol instead.")


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
