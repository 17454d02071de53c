"""Checkpoints on a real GPU: in models, beside PyTorch's streams, and in CuPy and JAX."""

import statistics
import time

import numpy
from checkpoint_support import ARRAYS, TestCase, count, decode
from support import needs_gpu, require

import cumem

# About 100 ms.
DELAY_CYCLES = 170_000_000


@needs_gpu
class Torch(TestCase):
    def setUp(self):
        super().setUp()
        self.torch = require("torch")

    def assertSameSpeed(self, model, reference, inputs):
        def sample(model):
            start = time.perf_counter()
            model(inputs)
            self.torch.cuda.synchronize()
            return time.perf_counter() - start

        with self.torch.no_grad():
            ours, theirs = map(
                statistics.median, zip(*[(sample(model), sample(reference)) for _ in range(15)], strict=True)
            )
        print(f"# {ours * 1e3:.2f} ms, and {theirs * 1e3:.2f} ms after the usual load")
        self.assertLess(ours, 1.25 * theirs)

    def test_a_sharded_model_gives_equal_logits(self):
        torch, transformers = self.torch, require("transformers")
        sizes = {"hidden_size": 512, "intermediate_size": 1376, "num_hidden_layers": 4, "num_attention_heads": 8}
        config = transformers.LlamaConfig(vocab_size=8000, tie_word_embeddings=True, **sizes)

        def new_model():
            with torch.device("cuda"):
                return transformers.AutoModelForCausalLM.from_config(config, dtype=torch.bfloat16).eval()

        new_model().save_pretrained(self.folder, max_shard_size="10MB")
        self.assertGreater(len(list(self.folder.glob("*.safetensors"))), 2)
        reference = transformers.AutoModelForCausalLM.from_pretrained(self.folder, dtype=torch.bfloat16).cuda()
        filled, assigned = new_model(), new_model()
        cumem.load_safetensors(self.folder, into=filled.state_dict())
        assigned.load_state_dict(cumem.load_safetensors(self.folder), strict=False, assign=True)
        assigned.tie_weights()

        tokens = torch.randint(8000, (8, 512), device="cuda")
        for model in filled, assigned:
            self.assertTrue(torch.equal(model(tokens).logits, reference(tokens).logits))
        self.assertSameSpeed(assigned, reference, tokens)

    def test_tensors_at_odd_offsets_are_as_fast(self):
        torch, timm = self.torch, require("timm")
        require("safetensors")
        package = require("safetensors.torch")
        with torch.device("cuda"):
            ours, theirs = (timm.create_model("resnet50").half().eval() for _ in range(2))
        package.save_file(ours.state_dict(), self.path)
        header = cumem.read_safetensors_header(self.path)
        self.assertGreater(sum(entry.begin % 16 != 0 for entry in header.entries.values()), 200)

        before = torch.cuda.memory_allocated()
        tensors = cumem.load_safetensors(self.path)
        self.assertGreaterEqual(torch.cuda.memory_allocated() - before, header.data_size)
        self.assertEqual({tensor.data_ptr() % 256 for tensor in tensors.values()}, {0})
        ours.load_state_dict(tensors, assign=True)
        theirs.load_state_dict(package.load_file(self.path, "cuda"), assign=True)
        self.assertSameSpeed(ours, theirs, torch.rand(128, 3, 224, 224, device="cuda").half())

    def for_each_stream(self):
        cuda = self.torch.cuda
        # A kernel's first launch waits for every stream, which would hide a missing wait.
        self.torch.zeros(8, dtype=self.torch.int32, device="cuda").fill_(1).add_(1).clone()
        cuda._sleep(1)
        for stream in cuda.default_stream(), cuda.Stream():
            with cuda.stream(stream):
                yield
            cuda.synchronize()

    def test_a_load_follows_the_current_stream(self):
        torch, array = self.torch, count(1000, 1000)
        self.write({"a": array, "b": array})
        for _ in self.for_each_stream():
            into = {name: torch.zeros(1000, 1000, dtype=torch.int32, device="cuda") for name in "ab"}
            into["b"] = into["b"].T
            torch.cuda._sleep(DELAY_CYCLES)
            for tensor in into.values():
                tensor.fill_(7)
            self.assertArrays(cumem.load_safetensors(self.path, into=into), {"a": array, "b": array})

            # PyTorch hands this block out again while the fill is still queued.
            torch.cuda._sleep(DELAY_CYCLES)
            address = into["a"].fill_(7).data_ptr()
            del into, tensor
            loaded = cumem.load_safetensors(self.path)
            self.assertIn(address, [tensor.data_ptr() for tensor in loaded.values()])
            self.assertArrays(loaded, {"a": array, "b": array})
            del loaded

    def test_a_save_holds_the_values_at_the_call(self):
        torch = self.torch
        for _ in self.for_each_stream():
            for wait in True, False:
                tensors = {f"t{index}": torch.zeros(1 << 20, dtype=torch.int32, device="cuda") for index in range(20)}
                torch.cuda._sleep(DELAY_CYCLES)
                for tensor in tensors.values():
                    tensor.fill_(7)
                future = cumem.save_safetensors(tensors, self.path, wait=wait)
                for tensor in tensors.values():
                    tensor.add_(1)
                if not wait:
                    future.result(60)
                self.assertArrays(decode(self.path.read_bytes()), dict.fromkeys(tensors, numpy.full(1 << 20, 7, "i4")))


@needs_gpu
class Others(TestCase):
    def test_cupy(self):
        cupy = require("cupy")
        pool = cupy.get_default_memory_pool()
        before = pool.used_bytes()
        with cupy.cuda.Stream(non_blocking=True):
            arrays = cumem.load_safetensors(self.write(ARRAYS), framework="cupy")
            self.assertArrays({name: array.get() for name, array in arrays.items()}, ARRAYS)
            self.assertGreaterEqual(pool.used_bytes() - before, ARRAYS["größe"].nbytes)
            cumem.save_safetensors(arrays, self.path)
        self.assertArrays(decode(self.path.read_bytes()), ARRAYS)

    def test_jax(self):
        jax = require("jax")
        expected = ARRAYS | {"empty": count(0, 7)}
        for device, platform in (None, "gpu"), ("cpu", "cpu"):
            arrays = cumem.load_safetensors(self.write(expected), framework="jax", device=device)
            self.assertIsInstance(arrays["weight"], jax.Array)
            self.assertEqual(arrays["weight"].device.platform, platform)
            self.assertArrays({name: numpy.asarray(array) for name, array in arrays.items()}, expected)
            cumem.save_safetensors(arrays, self.path)
            self.assertArrays(decode(self.path.read_bytes()), expected)
            self.assertRaisesRegex(ValueError, "read-only", cumem.load_safetensors, self.path, into=arrays)
