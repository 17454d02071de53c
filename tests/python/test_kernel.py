"""Cumem.Kernel from Python."""

import ctypes

from support import Cumem, GLib, TestCase, context, needs_gpu, new_memory, require, stall

PTX = b"""
.version 6.0
.target sm_50
.address_size 64
.visible .entry add (.param .u64 bytes, .param .u32 addend) {
  .reg .b32 %r<2>; .reg .b64 %a<2>;
  mov.u32 %r0, %tid.x; cvt.u64.u32 %a0, %r0;
  ld.param.u64 %a1, [bytes]; add.u64 %a0, %a0, %a1;
  ld.u8 %r0, [%a0]; ld.param.u32 %r1, [addend]; add.u32 %r0, %r0, %r1; st.u8 [%a0], %r0;
}"""


def add(memory, addend, *stream):
    arguments = Cumem.Arguments.new()
    arguments.add_memory(memory, Cumem.Access.READ_WRITE)
    arguments.add_uint32(addend)
    Cumem.Kernel.new(context, PTX, "add").launch([1, 1, 1], [len(memory), 1, 1], 0, arguments, *stream)


class Kernels(TestCase):
    def test_a_launch_or_on_the_emulator_an_error(self):
        memory = new_memory("device", b"HAL")
        if context.is_emulated():
            with self.assertFails(Cumem.Error.NOT_SUPPORTED):
                add(memory, 1)
        else:
            add(memory, 1)
            self.assertEqual(bytes(memory), b"IBM")

    def test_a_missing_name(self):
        for module in GLib.Bytes(PTX), PTX, PTX.decode(), memoryview(PTX):
            with self.subTest(type(module).__name__):
                with self.assertFails(Cumem.Error.INVALID_ARGUMENT) as caught:
                    Cumem.Kernel.new(context, module, "subtract")
                self.assertIn("subtract", caught.exception.message)

    def test_a_buffer_is_copied_as_an_argument(self):
        memory, arguments, addend = new_memory("device", b"HAL"), Cumem.Arguments.new(), ctypes.c_uint32(1)
        arguments.add_memory(memory, Cumem.Access.READ_WRITE)
        with self.assertRaises(TypeError):
            arguments.add_bytes(1)
        arguments.add_bytes(addend)
        addend.value = 2
        if not context.is_emulated():
            Cumem.Kernel.new(context, PTX, "add").launch([1, 1, 1], [3, 1, 1], 0, arguments)
            self.assertEqual(bytes(memory), b"IBM")

    @needs_gpu
    def test_the_log_names_the_bad_line(self):
        with self.assertFails(Cumem.Error.INVALID_ARGUMENT) as caught:
            Cumem.Kernel.new(context, GLib.Bytes(PTX.replace(b"cvt.u64", b"nonsense.u64")), "add")
        self.assertIn("line 7", caught.exception.message)

    @needs_gpu
    def test_a_cubin(self):
        compiler = require("cupy.cuda.compiler")
        cubin, _ = compiler.compile_using_nvrtc('extern "C" __global__ void seven (char *to) { *to = 7; }')
        self.assertEqual(cubin[:4], b"\x7fELF")
        memory, arguments = new_memory("device", 1), Cumem.Arguments.new()
        arguments.add_memory(memory, Cumem.Access.WRITE)
        Cumem.Kernel.new(context, GLib.Bytes(cubin), "seven").launch([1, 1, 1], [1, 1, 1], 0, arguments)
        self.assertEqual(bytes(memory), b"\7")
        with self.assertFails(Cumem.Error.INVALID_ARGUMENT):
            Cumem.Kernel.new(context, GLib.Bytes(cubin[: len(cubin) // 2]), "seven")

    @needs_gpu
    def test_a_queued_launch_on_a_tensor_of_pytorch(self):
        torch = require("torch")
        tensor = torch.ones(256, dtype=torch.uint8, device="cuda")
        memory, stream = Cumem.Tensor.from_object(tensor).get_memory(), Cumem.Stream.new(context)
        stall(stream)
        add(memory, 2, stream)
        self.assertEqual(tensor.sum().item(), 3 * 256)
