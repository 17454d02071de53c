import gi

gi.require_version("Cumem", "1.0")
from gi.repository import Cumem

with Cumem.DeviceMemory.new(Cumem.Context.get_default(), 4) as gpu:
    gpu.write(bytearray(b"abcd"))
    assert bytes(gpu[1:3]) == b"bc"

import cumem

assert isinstance(cumem.to_device(b"abcd"), Cumem.Tensor)
