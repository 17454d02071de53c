"""Writes the measured figures into the README and docs/performance.md, between their markers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

import formats
from measure import Json

FULL_SIZE = 1 << 30
PAGES = {"README.md": ["headline"], "docs/performance.md": ["c", "python", "cores", "slower"]}

# What the pages call each side.
SIDES = {
    "bus": "the bus",
    "driver": "the driver",
    "products": "the products alone",
    "read": "`read` into used memory",
    "torch": "PyTorch",
    "cupy": "CuPy",
    **{name: f"`{name}`" for name in ("memset", "memcpy", "cupy.cuda.alloc", "torch.index_select")},
}


class UnusableError(Exception):
    """The JSON is not of a run that the pages may show."""


@dataclass
class Line:
    """A line of a table: what it says, which result it shows, and beside which sides."""

    work: str
    benchmark: str
    case: str  # a glob
    sides: tuple[str, ...]
    headline: bool = False


C_LINES = [
    Line("1 GiB of ordinary memory to the GPU", "upload", "upload", ("driver", "bus"), True),
    Line("1 GiB from the GPU to ordinary memory", "download", "download", ("driver", "bus"), True),
    Line("16 MiB of ordinary memory to the GPU", "medium", "upload", ("driver", "bus")),
    Line("A cached 1 GiB file to the GPU", "load-file", "load", ("driver", "bus"), True),
    Line("A 1080p NV12 frame to the GPU every 16 ms", "frames", "upload", ("driver",)),
    Line("`read_bytes` of a 4K frame, in a loop", "read-loop", "read-bytes", ("read", "driver")),
    Line("2 MiB to the GPU from four processes", "processes", "upload-idle-cores", ("driver",)),
    Line("The same with all cores busy", "processes", "upload-busy-cores", ("driver",)),
    Line("1 GiB of pinned memory to the GPU", "pin", "upload", ("bus",)),
    Line("A first 1 GiB of pinned memory", "pin", "allocate", ("driver",), True),
    Line("Allocating and dropping 1 MiB on the GPU", "alloc-device", "no-stream", ("driver",)),
    Line("The same among 3,000 blocks of random sizes", "alloc-random", "mean", ("driver",)),
    Line("The memory that those take, over their sizes", "alloc-random", "reserved/requested", ("driver",)),
    Line("Allocating and dropping those on eight threads", "alloc-threads", "mean", ("driver",)),
    Line("Filling 1 GiB with a pattern of 4 bytes", "fill", "pattern-4-at-0", ("driver",)),
    Line("10,000 scattered ranges of 4 KiB on the GPU", "ranges", "*-shuffled", ("driver",)),
    Line("Copying 1 GiB of ordinary memory", "host", "copy", ("memcpy",)),
]
PYTHON_LINES = [
    Line("1 GiB of ordinary memory to the GPU", "upload", "upload", ("torch", "cupy")),
    Line("1 GiB from the GPU to ordinary memory", "download", "download", ("torch", "cupy")),
    Line("1 GiB from the GPU to new memory", "read-bytes", "download", ("torch", "cupy")),
    Line("256 bytes to the GPU", "small-calls", "upload", ("torch", "cupy", "cuda.core")),
    Line("Allocating and dropping 1 MiB on the GPU", "alloc-python", "allocate", ("torch", "cupy", "cuda.core")),
    Line("A cached 1 GiB file to the GPU", "load-file", "load", ("safetensors", "torch")),
    Line("1 GiB from the GPU beside matrix products", "beside-compute", "down-whole-4096", ("products", "torch")),
    Line("The same in shuffled blocks of 64 KiB", "beside-compute", "down-ranges-4096", ("products",)),
    Line("A 4 GiB checkpoint into PyTorch tensors", "checkpoint", "*-tensors", ("safetensors",)),
]


def find(report: Json, benchmark: str, case: str, sides: tuple[str, ...]) -> tuple[Json, list[Json]]:
    """The result, and its figures for Cumem and for those sides."""
    for row in report["rows"]:
        for result in row["results"] if row["name"] == benchmark else ():
            figures = {figure["name"]: figure for figure in result["figures"]}
            if fnmatchcase(result["case"], case) and figures.keys() >= set(sides):
                return result, [figures[side] for side in ("cumem", *sides)]
    raise UnusableError(f"{benchmark} has no case {case} beside {' and '.join(sides)}")


def format_side(result: Json, figure: Json) -> str:
    return f"{SIDES.get(figure['name'], figure['name'])} {formats.value(result, figure['median'])}"


def format_line(report: Json, line: Line) -> list[str]:
    result, (cumem, *others) = find(report, line.benchmark, line.case, line.sides)
    beside = ", ".join(format_side(result, figure) for figure in others)
    cpu = " / ".join(formats.seconds(figure["cpu"]) for figure in (cumem, others[0]) if figure["cpu"] is not None)
    return [line.work, formats.value(result, cumem["median"]), beside, cpu]


def format_speeds(hardware: str, *parts: tuple[Json, list[Line]]) -> Iterator[str]:
    lines = [format_line(report, line) for report, lines in parts for line in lines]
    yield from (f"{hardware}:", "")
    yield from formats.table(["Work", "Cumem", "Beside", "CPU time: Cumem / the first beside"], lines)


def format_headline(c: Json, python: Json) -> Iterator[str]:
    parts = [(c, C_LINES), (python, PYTHON_LINES)]
    hardware = formats.hardware(c)
    return format_speeds(hardware, *((report, [line for line in lines if line.headline]) for report, lines in parts))


def format_cores(reports: list[Json]) -> Iterator[str]:
    def cells(report: Json) -> Iterator[str]:
        yield from (str(report["hardware"]["cpus"]), formats.size(report["size"]))
        for way in "upload", "download":
            result, figures = find(report, way, way, ("driver",))
            yield from (formats.value(result, figure["median"]) for figure in figures)

    if not reports:
        raise UnusableError("there is no run on fewer cores; give them with --more")
    columns = ["Cores", "Size", "Upload: Cumem", "The driver", "Download: Cumem", "The driver"]
    return formats.table(columns, [list(cells(report)) for report in reports])


def format_slower(reports: list[Json]) -> Iterator[str]:
    """For each benchmark, the case in which another library or the driver is furthest ahead."""
    lines = []
    for report in reports:
        for row in report["rows"]:
            if wins := formats.find_wins(row):
                _, result, figure = wins[-1]
                work = row["title"] + ", from Python" * ("python" in report)
                case = ", ".join(filter(None, [f"`{result['case']}`", formats.size(result["bytes"])]))
                cumem = formats.value(result, result["figures"][0]["median"])
                lines.append([work, case, cumem, format_side(result, figure)])
    return formats.table(["Work", "Worst case", "Cumem", "Faster"], lines)


def check(c: Json, python: Json, more: list[Json]) -> None:
    for report in c, python, *more:
        if report["emulated"]:
            raise UnusableError("a run is emulated, and says nothing about a GPU")
        if report["hardware"]["gpu"] != c["hardware"]["gpu"]:
            raise UnusableError("the runs are from different GPUs")
        for row in report["rows"]:
            if row["error"]:
                raise UnusableError(f"{row['name']} failed: {row['error']}")
    if not c["size"] == python["size"] == FULL_SIZE:
        raise UnusableError("the two main runs must have the size 1 GiB")


def update(root: Path, c: Json, python: Json, more: list[Json]) -> None:
    """Writes nothing unless every figure and every marker is there."""
    check(c, python, more)
    fewer_cores = [report for report in more if report["hardware"]["cpus"] < c["hardware"]["cpus"]]
    blocks = {
        "headline": format_headline(c, python),
        "c": format_speeds(formats.hardware(c), (c, C_LINES)),
        "python": format_speeds(formats.hardware(python), (python, PYTHON_LINES)),
        "cores": format_cores(fewer_cores),
        "slower": format_slower([c, *(report for report in more if report not in fewer_cores), python]),
    }

    texts = {}
    for page, names in PAGES.items():
        text = (root / page).read_text(encoding="utf-8")
        for name in names:
            found = re.search(rf"<!-- begin figures: {name} -->\n(.*?)<!-- end figures -->", text, re.DOTALL)
            if found is None:
                raise UnusableError(f"{root / page} has no markers for the figures {name!r}")
            text = text[: found.start(1)] + "\n".join(["", *blocks[name], ""]) + text[found.end(1) :]
        texts[page] = text
    for page, text in texts.items():
        (root / page).write_text(text, encoding="utf-8")
