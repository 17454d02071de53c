"""Times the sides of a case, alternating between them. The results have the shape of the JSON of `cumem bench`."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]
Target = tuple[float, str]  # how many times as fast as which side Cumem must be

MIN_SAMPLES = 3
MAX_SAMPLES = 201
# A few samples understate the spread. So a case within this factor of its target, on either side, gets NEAR_SAMPLES as
# far as NEAR_TIME_FACTOR times its seconds allow. All samples count.
NEAR_FACTOR = 1.2
NEAR_SAMPLES = 15
NEAR_TIME_FACTOR = 40
# Shorter runs are repeated within a sample, so that reading the clock does not count.
SAMPLE_SECONDS = 500e-6
# The kernel counts another thread's CPU time only at a tick or when it sleeps, which would charge a short run's threads
# to the next side. So a case that is short, and large enough for threads, gets its CPU time from samples of its own.
IDLE_WAIT_SECONDS = 500e-6
SHORT_SECONDS = 50e-3
THREADED_FROM = 512 << 10


def wait_for_idle_threads() -> float:
    """Let worker threads go to sleep, and return the CPU time that the pause itself took."""
    start = time.thread_time()
    time.sleep(IDLE_WAIT_SECONDS)
    return time.thread_time() - start


@dataclass
class Side:
    """One way to do a piece of work. What `run` returns is dropped after the clock has stopped."""

    name: str
    run: Callable[[], object]
    after: Callable[[], object] | None = None  # untimed, after each run
    check: Callable[[], bool] | None = None  # does the work once more, and says whether it came out right
    repeats: int = 1
    samples: list[float] = field(default_factory=list)
    cpu: float = 0

    def sample(self, waits_for_idle: bool = False) -> None:
        run, repeats = self.run, range(self.repeats)
        cpu_start = time.process_time()
        start = time.perf_counter()
        for _ in repeats:
            result = run()
        self.samples.append((time.perf_counter() - start) / self.repeats)
        if waits_for_idle:
            cpu_start += wait_for_idle_threads()
        self.cpu += (time.process_time() - cpu_start) / self.repeats
        del result
        if self.after:
            self.after()

    def warm_up(self, size: int) -> None:
        """The first run may set things up, so small work gets more runs to find its number of repeats."""
        self.sample()
        while self.after is None and size <= 1 << 24:
            self.sample()
            if self.samples[-1] * self.repeats >= SAMPLE_SECONDS:
                break
            self.repeats *= 2
        self.samples.clear()
        self.cpu = 0

    def remeasure_cpu(self, size: int) -> None:
        if size < THREADED_FROM or statistics.median(self.samples) >= SHORT_SECONDS:
            return
        apart = Side(self.name, self.run, self.after, repeats=self.repeats)
        wait_for_idle_threads()
        for _ in range(MIN_SAMPLES):
            apart.sample(waits_for_idle=True)
        self.cpu = apart.cpu / MIN_SAMPLES * len(self.samples)

    def figure(self) -> Json:
        low, median, high = statistics.quantiles(self.samples, method="inclusive")
        count = len(self.samples)
        return {
            "name": self.name,
            "median": median,
            "low": low,
            "high": high,
            "cpu": self.cpu / count,
            "samples": count,
        }


def describe(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".splitlines()[0]


def is_near(sides: list[Side], target: Target | None) -> bool:
    if target is None:
        return False
    goal, baseline = target
    medians = {side.name: statistics.median(side.samples) for side in sides}
    return baseline in medians and 1 / NEAR_FACTOR < medians[baseline] / medians[sides[0].name] / goal < NEAR_FACTOR


def take_turns(
    sides: list[Side], size: int, seconds: float, notes: list[str], target: Target | None = None
) -> list[Json]:
    """The figures of the sides that worked. The first side is Cumem's, and only its failure is raised."""
    cumem, working = sides[0], list(sides)

    def attempt(side: Side, step: Callable[..., None], *arguments: int) -> None:
        try:
            step(*arguments)
        except Exception as error:
            if side is cumem:
                raise
            notes.append(f"{side.name} failed: {describe(error)}")
            working.remove(side)

    for side in sides:
        attempt(side, side.warm_up, size)

    start = time.perf_counter()
    for number in range(MAX_SAMPLES):
        if number >= MIN_SAMPLES:
            factor = NEAR_TIME_FACTOR if number < NEAR_SAMPLES and is_near(working, target) else 1
            if time.perf_counter() - start >= seconds * factor:
                break
        first = number % len(working)
        for side in working[first:] + working[:first]:
            attempt(side, side.sample)

    for side in list(working):
        attempt(side, side.remeasure_cpu, size)

    if cumem.check and not cumem.check():
        raise RuntimeError("the bytes that came back differ from those sent")
    return [side.figure() for side in working]
