#!/usr/bin/env python3
"""Decodes H.264 on the GPU, and hands each frame to PyTorch without a copy. It prints each one's mean brightness.

Usage: decode_to_pytorch.py FILE.h264
"""

import sys
from collections.abc import Iterator

import gi
import torch

gi.require_version("CumemGst", "1.0")
from gi.repository import CumemGst, Gst

PIPELINE = """
    filesrc name=file ! h264parse ! nvh264dec ! video/x-raw(memory:CUDAMemory)
    ! appsink name=sink sync=false max-buffers=2 enable-last-sample=false
"""


def decode(path: str) -> Iterator[Gst.Sample]:
    pipeline = Gst.parse_launch(PIPELINE)
    pipeline.get_by_name("file").set_property("location", path)
    sink = pipeline.get_by_name("sink")
    pipeline.set_state(Gst.State.PLAYING)
    try:
        while True:
            if sample := sink.emit("try-pull-sample", Gst.SECOND // 10):
                yield sample
            elif message := pipeline.get_bus().pop_filtered(Gst.MessageType.ERROR):
                raise message.parse_error()[0]
            elif sink.get_property("eos"):
                return
    finally:
        pipeline.set_state(Gst.State.NULL)


def main(path: str) -> None:
    Gst.init([])
    for number, sample in enumerate(decode(path)):
        frame = CumemGst.Frame.new(sample, None)
        # The decoder's own bytes, as [height, width, 1]. It gets them back when PyTorch has finished with them.
        luma = torch.from_dlpack(frame.get_plane(0))
        print(f"{number}: {luma.float().mean():.1f}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(sys.argv[1])
