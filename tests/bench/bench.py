#!/usr/bin/env python3
"""Measures Cumem from Python, beside the driver, PyTorch, CuPy, cuda.core and safetensors."""

import argparse
import functools
import importlib.util
import json
import os
import platform
import sys
import time
from collections.abc import Callable
from pathlib import Path

import formats
from driver import CLibrary, Driver
from measure import Json, describe
from peers import PEERS
from rows import ROWS, Bench, Row
from subject import Subject, default_context
from work import MIB, Bytes, Library, random_bytes

FULL_MEBIBYTES = 1024
EMULATED_MEBIBYTES = 32
# In the sources, and once installed.
EXAMPLES = [folder / "examples" for folder in Path(__file__).resolve().parents[1:3]]


def find_row(word: str) -> Row:
    for row in ROWS:
        if word == row.name or (row.number and word == str(row.number)):
            return row
    raise argparse.ArgumentTypeError(f"there is no row {word!r}")


def parse_options() -> argparse.Namespace:
    names = ", ".join(formats.heading(vars(row)) for row in ROWS)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", type=find_row, metavar="ROW", help=f"a name or a number: {names}")
    parser.add_argument("-j", "--json", action="store_true", help="print JSON instead of a table")
    parser.add_argument("-o", "--save", type=Path, metavar="FILE", help="also write the JSON to FILE")
    parser.add_argument("-s", "--size", type=int, metavar="MIB", help="work on MIB mebibytes instead of 1024")
    parser.add_argument("--tiny", action="store_true", help="only show that it works: 1 MiB and few samples")
    parser.add_argument("-d", "--directory", type=Path, metavar="FOLDER", help="put temporary files in FOLDER")
    options = parser.parse_args()

    if options.size is not None and not 1 <= options.size <= FULL_MEBIBYTES:
        parser.error(f"the size must be from 1 to {FULL_MEBIBYTES} MiB, not {options.size}")
    for folder in options.directory, options.save and options.save.parent:
        if folder and not folder.is_dir():
            parser.error(f"{str(folder)!r} is not a folder")
    return options


def open_peers(source: Bytes, emulated: bool) -> tuple[dict[str, Library], dict[str, str]]:
    """The peers that work, and why each of the others does not. Beside the emulator none would mean anything."""
    if emulated:
        installed = {name for name in PEERS if importlib.util.find_spec(name.partition(".")[0])}
        return {}, {name: "not used on the emulator" if name in installed else "not found" for name in PEERS}

    makers: dict[str, Callable[[], Library]] = {"driver": functools.partial(Driver, source), "libc": CLibrary, **PEERS}
    peers, missing = {}, {}
    for name, make in makers.items():
        try:
            peers[name] = make()
        except ModuleNotFoundError as error:
            missing[name] = f"not found ({error})"
        except Exception as error:
            missing[name] = f"does not work ({describe(error)})"
    return peers, missing


def run_row(bench: Bench, row: Row) -> Json:
    """A row that fails does not stop the others."""
    bench.results, bench.notes = [], []
    start, failure = time.perf_counter(), None
    try:
        row.run(bench)
    except Exception as error:
        failure = describe(error)
    return {
        "name": row.name,
        "number": row.number,
        "title": row.title,
        "seconds": time.perf_counter() - start,
        "error": failure,
        "notes": list(dict.fromkeys(bench.notes)),
        "results": bench.results,
    }


def format_line(*cells: str) -> str:
    return " {:17} {:>9} {:18} {:>10} {:>6} {:>8} {:>7}  {}".format(*cells).rstrip()


def print_heading(report: Json) -> None:
    print(f"Cumem from Python {report['python']} on {report['hardware']['gpu']}, size: {formats.size(report['size'])}")
    if report["emulated"]:
        print("All figures are emulated: they say nothing about a GPU, and have no baseline.")
    for name, text in (report["peers"] | report["missing"]).items():
        print(f"{name}: {text}")
    print("\n" + format_line("Case", "Size", "By", "Median", "Spread", "CPU", "Ratio", "Target"), flush=True)


def print_row(row: Json) -> None:
    lines = [f"\n{row['name']}: {row['title']}"]
    for result in row["results"]:
        for i, figure in enumerate(result["figures"]):
            case = (result["case"], formats.size(result["bytes"])) if i == 0 else ("", "")
            figures = formats.value(result, figure["median"]), formats.spread(figure), formats.seconds(figure["cpu"])
            verdict = formats.verdict(result) if i == 1 else ""
            lines.append(format_line(*case, figure["name"], *figures, formats.ratio(result, figure), verdict))
    lines += [f" {note}" for note in row["notes"]]
    if row["error"]:
        lines.append(f" FAILED: {row['error']}")
    print("\n".join(lines), flush=True)


def main() -> int:
    options = parse_options()
    sys.path += map(str, EXAMPLES)

    context = default_context()
    emulated = context.is_emulated()
    size = MIB * (options.size or (1 if options.tiny else EMULATED_MEBIBYTES if emulated else FULL_MEBIBYTES))
    source = random_bytes(size)
    destination = source.copy()
    peers, missing = open_peers(source, emulated)
    bench = Bench(Subject(context, destination), peers, source, destination, options.directory, options.tiny)

    report: Json = {
        "python": platform.python_version(),
        "emulated": emulated,
        "size": size,
        "hardware": {"gpu": context.get_device().get_name(), "cpus": len(os.sched_getaffinity(0))},
        "peers": {name: peer.version for name, peer in peers.items() if peer.version},
        "missing": missing,
        "rows": [],
    }
    if not options.json:
        print_heading(report)
    for row in options.rows or ROWS:
        report["rows"].append(run_row(bench, row))
        if not options.json:
            print_row(report["rows"][-1])

    text = json.dumps(report, indent=1)
    if options.json:
        print(text)
    if options.save:
        options.save.write_text(text + "\n")
    return 1 if any(row["error"] for row in report["rows"]) else 0


if __name__ == "__main__":
    sys.exit(main())
