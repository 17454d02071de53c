#!/usr/bin/env python3
"""Prints the benchmarks' JSON as Markdown tables, or writes the documentation's figures from it, and draws the plot."""

import argparse
import json
import sys
from collections.abc import Iterator
from pathlib import Path

import formats
import pages
from measure import Json

# Of a row with more cases than this, a table has only the worst.
MAX_CASES = 20
N_WORST = 5

# Which side of which report (0 for C, 1 for Python) a curve shows. Line styles tell them apart without colour.
CURVES: list[tuple[str, int, str, Json]] = [
    ("The bus (pinned memory)", 0, "bus", {"color": "#777777", "linestyle": ":"}),
    ("Cumem", 0, "cumem", {"color": "#0072b2", "linewidth": 2.5, "marker": "o", "markersize": 4}),
    ("The driver", 0, "driver", {"color": "#009e73", "linestyle": "--"}),
    ("PyTorch", 1, "torch", {"color": "#d55e00", "linestyle": "-."}),
]


def format_result(row: Json, result: Json) -> list[str]:
    cumem, *others = result["figures"]
    cpu = [formats.seconds(figure["cpu"]) for figure in result["figures"][:2] if figure["cpu"] is not None]
    return [
        formats.heading(row),
        result["case"],
        formats.size(result["bytes"]),
        formats.value(result, cumem["median"]),
        formats.spread(cumem),
        ", ".join(f"{figure['name']} {formats.value(result, figure['median'])}" for figure in others),
        formats.ratio(result, others[0]) if others else "",
        formats.verdict(result),
        " / ".join(cpu),
    ]


def choose_results(row: Json) -> list[Json]:
    """All of them, or the missed ones first and then the slowest beside their baseline."""

    def badness(result: Json) -> tuple[bool, float]:
        cumem, *others = result["figures"]
        return result["met"] is False, cumem["median"] / others[0]["median"] if others else 0

    results = row["results"]
    return results if len(results) <= MAX_CASES else sorted(results, key=badness, reverse=True)[:N_WORST]


def remarks(row: Json) -> Iterator[str]:
    results = row["results"]
    if len(results) > MAX_CASES:
        verdicts = [result["met"] for result in results if result["met"] is not None]
        yield f"The worst {N_WORST} of {len(results)} cases." + f" {sum(verdicts)} reach their target." * bool(verdicts)
    yield from row["notes"]
    if row["error"]:
        yield f"Failed: {row['error']}"


def format_report(title: str, report: Json) -> Iterator[str]:
    rows = [row for row in report["rows"] if row["name"] != "sizes"]
    columns = ["Benchmark", "Case", "Size", "Cumem", "Spread", "Beside", "Ratio", "Target", "CPU: Cumem / baseline"]
    yield from (f"## {title}", "", formats.hardware(report) + ".", "")
    yield from formats.table(columns, (format_result(row, result) for row in rows for result in choose_results(row)))
    yield from (f"- {formats.heading(row)}: {' '.join(remarks(row))}" for row in rows if any(remarks(row)))
    yield from (f"- {name}: {reason}." for name, reason in report.get("missing", {}).items())
    yield ""


def format_wins(language: str, report: Json) -> Iterator[list[str]]:
    """For each case and peer, the size at which it is furthest ahead."""
    for row in report["rows"]:
        furthest = {(win[1]["case"], win[2]["name"]): win for win in formats.find_wins(row)}
        for factor, result, figure in furthest.values():
            case = [language, formats.heading(row), result["case"], formats.size(result["bytes"])]
            values = [formats.value(result, side["median"]) for side in (result["figures"][0], figure)]
            yield [*case, values[0], f"{figure['name']} {values[1]}", f"{formats.number(factor)}x"]


def format_tables(reports: list[Json]) -> Iterator[str]:
    languages = list(zip(("C", "Python"), reports, strict=False))
    for language, report in languages:
        yield from format_report(f"From {language}", report)

    wins = [win for language, report in languages for win in format_wins(language, report)]
    yield from ("## Where a peer wins", "")
    columns = ["From", "Benchmark", "Case", "Size", "Cumem", "Peer", "By"]
    yield from formats.table(columns, wins) if wins else ["In no case above."]


def read_curve(report: Json, way: str, side: str) -> dict[int, float]:
    return {
        result["bytes"]: result["bytes"] / figure["median"] / 1e9
        for row in report["rows"]
        for result in row["results"]
        for figure in result["figures"]
        if (row["name"], result["case"], figure["name"]) == ("sizes", way, side)
    }


def draw(reports: list[Json], path: Path) -> None:
    # Imported here, so that the tables need no matplotlib.
    import matplotlib
    from matplotlib.figure import Figure

    # The same figures give the same file.
    matplotlib.rcParams.update({"svg.hashsalt": "cumem", "svg.fonttype": "none"})
    plot = Figure(figsize=(10, 4.2), layout="constrained")
    panels = plot.subplots(1, 2, sharey=True)
    ways = {"upload": "Ordinary memory to the GPU", "download": "The GPU to ordinary memory"}

    for panel, (way, title) in zip(panels, ways.items(), strict=True):
        for label, index, side, style in CURVES:
            if index < len(reports) and (curve := read_curve(reports[index], way, side)):
                panel.plot(list(curve), list(curve.values()), label=label, **style)
        largest = max(read_curve(reports[0], way, "cumem"))
        ticks = [1 << power for power in range(12, largest.bit_length(), 3)]
        panel.set_xscale("log", base=2)
        panel.set_xticks(ticks, [formats.size(tick) for tick in ticks])
        panel.set(title=title, xlabel="Size")
        panel.grid(color="#e6e6e6")
        panel.spines[["top", "right"]].set_visible(False)

    panels[0].set(ylabel="GB/s", ylim=(0, None))
    panels[0].legend(frameon=False, loc="upper left")
    plot.supxlabel(formats.hardware(reports[0]), fontsize="small", color="#555555")
    plot.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)


def read_runs(path: Path) -> Iterator[Json]:
    """The JSON objects in a file, one after another."""
    text = path.read_text(encoding="utf-8").strip()
    while text:
        report, end = json.JSONDecoder().raw_decode(text)
        text = text[end:].lstrip()
        yield report


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("c", type=Path, metavar="C.json", help="from `cumem bench --save=C.json default sizes`")
    parser.add_argument("python", type=Path, metavar="PYTHON.json", nargs="?", help="from `bench.py --save`")
    parser.add_argument("--plot", type=Path, metavar="FILE.svg", help="where to draw the plot")
    parser.add_argument("--update", type=Path, metavar="ROOT", help="rewrite the figures in the sources at ROOT")
    parser.add_argument("--more", type=Path, metavar="MORE.json", help="for --update: further runs, one after another")
    options = parser.parse_args()
    if options.update and not (options.python and options.more):
        parser.error("--update needs PYTHON.json and --more")

    try:
        reports = [json.loads(path.read_text()) for path in (options.c, options.python) if path]
        if options.plot and not read_curve(reports[0], "download", "cumem"):
            sys.exit(f'{options.c} has no benchmark "sizes" to draw')
        if options.update:
            pages.update(options.update, reports[0], reports[1], list(read_runs(options.more)))
        else:
            print("\n".join(format_tables(reports)))
        if options.plot:
            draw(reports, options.plot)
    except (OSError, ImportError, json.JSONDecodeError, pages.UnusableError) as error:
        sys.exit(f"{parser.prog}: {error}")


if __name__ == "__main__":
    main()
