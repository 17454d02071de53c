"""Loading, forking and exiting."""

from support import Cumem, TestCase, context, run_python

PRELUDE = """
import os, sys, gi
gi.require_version("Cumem", "1.0")
from gi.repository import Cumem, GLib
"""

# Forking saves starting Python 100 times. Each child ends through the interpreter's own shutdown.
EXIT = """
def leave_objects_alive():
    global context, pool, stream, memories, capsule, tensor, bracket
    context = Cumem.Context.get_default()
    pool = Cumem.Pool.new(context, Cumem.MemoryKind.PINNED)
    stream = Cumem.Stream.new(context)
    memories = [pool.alloc(4096), Cumem.DeviceMemory.new(context, 4096)]
    memories.append(Cumem.RegisteredMemory.new(context, bytearray(4096)))
    tensor = Cumem.Tensor.from_object(bytearray(16), context)
    capsule = tensor.__dlpack__()
    bracket = pool.alloc(16).map()
    for _ in range(10):
        memories[1].copy_from(memories[0], stream)
        memories[2].copy_from(memories[1], stream)

statuses = []
for batch in range(10):
    for _ in range(10):
        if os.fork() == 0:
            leave_objects_alive()
            sys.exit()
    statuses += [os.wait()[1] for _ in range(10)]
print(statuses.count(0))
"""

FORK = """
context = Cumem.Context.get_default()
memory = Cumem.DeviceMemory.new(context, 4)
if os.fork() == 0:
    try:
        Cumem.DeviceMemory.new(context, 4)
    except GLib.Error as error:
        print(error.code == Cumem.Error.FORKED)
    sys.exit()
print(os.wait()[1])
"""

LOADED = """
print(len(os.listdir("/proc/self/task")), "libcuda" in open("/proc/self/maps").read(), "numpy" in sys.modules)
"""

NO_GPU = """
print(len(Cumem.Device.list()))
try:
    Cumem.Context.new(0)
except GLib.Error as error:
    print(int(error.code), error.message)
"""


class Process(TestCase):
    def test_loading_starts_nothing(self):
        self.assertPrints(run_python("-c", PRELUDE + LOADED), "1 False False\n")

    def test_without_a_gpu(self):
        result = run_python("-c", PRELUDE + NO_GPU, CUMEM_DRIVER="cuda", CUDA_VISIBLE_DEVICES="")
        no_driver, no_device = int(Cumem.Error.NO_DRIVER), int(Cumem.Error.NO_DEVICE)
        self.assertRegex(result.stdout, rf"^0\n({no_driver} .*libcuda\.so\.1|{no_device} )", result.stderr)

    def test_a_forked_child_is_refused(self):
        self.assertPrints(run_python("-c", PRELUDE + FORK), "True\n0\n")

    def test_100_exits_with_live_objects_print_nothing(self):
        result = run_python("-c", PRELUDE + EXIT, CUMEM_DRIVER="emulated" if context.is_emulated() else "cuda")
        self.assertEqual((result.returncode, result.stdout, result.stderr), (0, "100\n", ""))
