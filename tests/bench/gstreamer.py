#!/usr/bin/env python3
"""Times GStreamer's cudaupload of a 4K RGBA frame, alone and after cumempin. It needs a GPU."""

import argparse
import statistics
import sys
import time

import gi

gi.require_version("Gst", "1.0")
from gi.repository import GLib, Gst

WARM_UP_FRAMES = 3


def time_upload(before: str, n_frames: int) -> float:
    """The median milliseconds between a frame's arrival at cudaupload, which waits for its copy, and its departure."""
    pipeline = Gst.parse_launch(
        f"videotestsrc pattern=black num-buffers={WARM_UP_FRAMES + n_frames} "
        f"! video/x-raw,format=RGBA,width=3840,height=2160 ! {before} cudaupload name=upload "
        "! video/x-raw(memory:CUDAMemory) ! fakesink"
    )
    times: list[float] = []

    def note_time(*_: object) -> Gst.PadProbeReturn:
        times.append(time.perf_counter())
        return Gst.PadProbeReturn.OK

    for pad in "sink", "src":
        pipeline.get_by_name("upload").get_static_pad(pad).add_probe(Gst.PadProbeType.BUFFER, note_time)
    pipeline.set_state(Gst.State.PLAYING)
    message = pipeline.get_bus().timed_pop_filtered(Gst.CLOCK_TIME_NONE, Gst.MessageType.EOS | Gst.MessageType.ERROR)
    pipeline.set_state(Gst.State.NULL)
    if message.type == Gst.MessageType.ERROR:
        raise message.parse_error()[0]
    spans = [end - start for start, end in zip(times[::2], times[1::2], strict=True)]
    return 1000 * statistics.median(spans[WARM_UP_FRAMES:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=100, help="how many to time")
    n_frames = parser.parse_args().frames
    if n_frames < 1:
        parser.error("there must be at least 1 frame")

    Gst.init([])
    try:
        alone, pinned = time_upload("", n_frames), time_upload("cumempin !", n_frames)
    except GLib.Error as error:
        sys.exit(error.message)
    print(f"{Gst.version_string()}, cudaupload of a 4K RGBA frame, median of {n_frames}")
    print(f"alone          {alone:6.2f} ms")
    print(f"with cumempin  {pinned:6.2f} ms  {alone / pinned:.1f} times as fast")


if __name__ == "__main__":
    main()
