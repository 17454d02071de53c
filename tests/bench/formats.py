"""Figures as people read them, from the JSON of either benchmark."""

from collections.abc import Iterable, Iterator

from measure import Json

# A difference smaller than this is no win.
WIN_FACTOR = 1.05


def number(value: float) -> str:
    """Three significant digits, and never an exponent."""
    return f"{value:,.{(value < 100) + (value < 10)}f}"


def size(count: int) -> str:
    for unit, factor in ("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10):
        if count >= factor * 0.9999:
            return f"{round(count / factor, 1):g} {unit}"
    return f"{count} B" if count else ""


def seconds(value: float) -> str:
    for unit, factor in ("s", 1), ("ms", 1e-3), ("us", 1e-6):
        if value >= factor:
            return f"{number(value / factor)} {unit}"
    return f"{number(value * 1e9)} ns"


def value(result: Json, figure: float) -> str:
    if result["show"] == "rate":
        return f"{number(result['bytes'] / figure / 1e9)} GB/s"
    return seconds(figure) if result["show"] == "time" else f"{figure:.3f}x"


def spread(figure: Json) -> str:
    return f"{(figure['high'] - figure['low']) / figure['median']:.0%}" if figure["samples"] > 1 else ""


def ratio(result: Json, figure: Json) -> str:
    """Cumem's speed over another side's."""
    cumem = result["figures"][0]
    return "" if figure is cumem or result["target"] == "limit" else f"{number(figure['median'] / cumem['median'])}x"


def verdict(result: Json) -> str:
    if result["met"] is None:
        return ""
    if result["target"] == "speed":
        target = f"{result['goal']:g}x"
    elif result["target"] == "limit":
        target = f"at most {value(result, result['goal'])}"
    else:
        target = "within 5% or 1 us"
    return f"{target}: {'ok' if result['met'] else 'MISSED'}"


def heading(row: Json) -> str:
    return f"{row['number'] or ''} {row['name']}".strip()


def table(columns: list[str], lines: Iterable[list[str]]) -> Iterator[str]:
    for cells in [columns, ["---"] * len(columns), *lines]:
        yield f"| {' | '.join(cells)} |"
    yield ""


def hardware(report: Json) -> str:
    host = report["hardware"]
    parts = [host["gpu"], host.get("driver"), host.get("cpu"), f"{host['cpus']} CPUs"]
    if "python" in report:
        parts += [f"Python {report['python']}", *(f"{name} {version}" for name, version in report["peers"].items())]
    return ", ".join(filter(None, parts)) + (" (emulated: these figures say nothing about a GPU)" * report["emulated"])


def find_wins(row: Json) -> list[tuple[float, Json, Json]]:
    """Each side that beats Cumem, as its factor, result and figure; the furthest ahead comes last.

    The bus and the other sides named here do other work than Cumem, or are Cumem, so they cannot win.
    """
    wins = [
        (result["figures"][0]["median"] / figure["median"], result, figure)
        for result in row["results"]
        for figure in result["figures"][1:]
        if figure["name"] not in ("bus", "idle", "tenths", "products", "read")
        and not (result["target"] == "close" and result["met"])
        and figure["median"] * WIN_FACTOR < result["figures"][0]["median"]
    ]
    return sorted(wins, key=lambda win: win[0])
