"""Checkpoints in PyTorch, beside the safetensors package, and real ones from the Hugging Face Hub."""

import json
import subprocess
import sys
from pathlib import Path

from checkpoint_support import TestCase
from support import HERE, context, require, run_python

import cumem

DEVICE = "cpu" if context.is_emulated() else "cuda"
DTYPES = """bool uint8 int8 uint16 int16 uint32 int32 uint64 int64 float16 bfloat16 float32 float64 complex64
    float8_e4m3fn float8_e4m3fnuz float8_e5m2 float8_e5m2fnuz float8_e8m0fnu float4_e2m1fn_x2""".split()

# A client that is refused retries for long, so one short request comes first.
DOWNLOAD = """
import sys, huggingface_hub as hub
try:
    hub.get_hf_file_metadata(hub.hf_hub_url(sys.argv[1], "model.safetensors"), timeout=10)
except Exception as error:
    print(type(error).__name__)
    sys.exit(77)
print(hub.hf_hub_download(sys.argv[1], "model.safetensors"))
"""


class TorchCase(TestCase):
    def setUp(self):
        super().setUp()
        self.torch = require("torch")
        require("safetensors")
        self.package = require("safetensors.torch")


class Torch(TorchCase):
    def test_every_dtype_both_ways(self):
        torch, tensors = self.torch, {}
        for name in DTYPES:
            values = torch.randint(2 if name == "bool" else 256, (3, 5, 8), dtype=torch.uint8, device=DEVICE)
            tensors[name] = values.view(getattr(torch, name))
        tensors |= {"empty": torch.empty(0, 3), "number": torch.tensor(1.5), "deep": torch.rand([2] * 10)}
        tensors = {name: tensor.to(DEVICE) for name, tensor in tensors.items()}

        self.package.save_file(tensors, self.path, {"format": "pt"})
        self.assertTensors(cumem.load_safetensors(self.path), tensors)
        self.assertEqual(cumem.read_safetensors_header(self.path).metadata, {"format": "pt"})
        on_cpu = {name: tensor.cpu() for name, tensor in tensors.items()}
        self.assertTensors(cumem.load_safetensors(self.path, device=torch.device("cpu")), on_cpu)

        cumem.save_safetensors(tensors, self.path, {"step": "7"})
        self.assertTensors(self.package.load_file(self.path), on_cpu)
        with require("safetensors").safe_open(self.path, "pt") as file:
            self.assertEqual(file.metadata(), {"step": "7"})

    def test_numpy_gets_the_types_of_ml_dtypes(self):
        require("ml_dtypes")
        tensors = {name: self.torch.tensor([1, 2, 0.5]).to(getattr(self.torch, name)) for name in DTYPES[14:19]}
        tensors["bfloat16"] = self.torch.tensor([1, 2, 0.5]).bfloat16()
        self.package.save_file(tensors, self.path)
        arrays = cumem.load_safetensors(self.path, framework="numpy")
        for name, array in arrays.items():
            self.assertEqual((array.dtype.name, array.astype(float).tolist()), (name, [1, 2, 0.5]))
        cumem.save_safetensors(arrays, self.path)
        self.assertTensors(self.package.load_file(self.path), tensors)

    def test_the_tensors_are_pytorchs_own(self):
        self.package.save_file({"a": self.torch.ones(3)}, self.path)
        tensor = cumem.load_safetensors(self.path)["a"].resize_(1 << 20)
        self.assertEqual(tensor[:3].tolist(), [1, 1, 1])

    def new_model(self):
        nn = self.torch.nn
        model = nn.Sequential(nn.Embedding(50, 8), nn.Linear(8, 50), nn.Conv2d(3, 4, 3), nn.BatchNorm2d(4)).to(DEVICE)
        model[1].weight = model[0].weight
        model[2].to(memory_format=self.torch.channels_last)
        model[3].cpu()
        return model

    def test_into_a_model_with_tied_strided_and_cpu_tensors(self):
        saved = self.new_model().state_dict()
        for dropped in None, "0.weight", "1.weight":
            self.package.save_file({k: v.contiguous().clone() for k, v in saved.items() if k != dropped}, self.path)
            for keep_vars in False, True:
                model = self.new_model()
                cumem.load_safetensors(self.path, into=model.state_dict(keep_vars=keep_vars))
                self.assertTensors(model.state_dict(), saved)

    def test_tensors_that_cannot_be_written(self):
        torch = self.torch
        self.package.save_file({"a": torch.ones(2, 2)}, self.path)
        zeros = torch.zeros(2, 2, device=DEVICE)
        for tensor in zeros.to("meta"), zeros.to_sparse(), zeros[0].expand(2, 2), zeros._neg_view(), zeros.half():
            with self.assertRaisesRegex(ValueError, "model.safetensors.*'a'"):
                cumem.load_safetensors(self.path, into={"a": tensor})
        self.assertFalse(zeros.any())

    def test_a_save_while_training_goes_on(self):
        model = self.new_model()
        tensors = model.state_dict(keep_vars=True) | {"lazy": self.torch.tensor([1j], device=DEVICE).conj()}
        expected = {name: tensor.detach().to("cpu", copy=True).resolve_conj() for name, tensor in tensors.items()}
        future = cumem.save_safetensors(tensors, self.path, wait=False)
        for tensor in model.state_dict().values():
            tensor.add_(1)
        future.result(60)
        self.assertTensors(self.package.load_file(self.path), expected)

    def test_slices_equal_the_packages(self):
        self.package.save_file({"w": self.torch.rand(64, 1024).bfloat16()}, self.path)
        with require("safetensors").safe_open(self.path, "pt", DEVICE) as file:
            for key in slice(8, 16), (slice(None), slice(0, 512)), (slice(1, 3), slice(7, 9)):
                loaded = cumem.load_safetensors(self.path, slices={"w": key})
                self.assertTensors(loaded, {"w": file.get_slice("w")[key]})

    def test_tqdm(self):
        self.package.save_file({"a": self.torch.ones(250)}, self.path)
        with (self.folder / "bar").open("w") as file, require("tqdm").tqdm(file=file) as bar:
            cumem.load_safetensors(self.path, progress=bar)
        self.assertIn("1000/1000", (self.folder / "bar").read_text())


class Hub(TorchCase):
    def check(self, model):
        require("huggingface_hub")
        result = subprocess.run([sys.executable, "-c", DOWNLOAD, model], capture_output=True, text=True, timeout=150)
        if result.returncode == 77:
            self.skipTest(f"needs the Hugging Face Hub ({result.stdout.strip()})")
        self.assertEqual(result.returncode, 0, result.stderr)
        path = Path(result.stdout.strip())

        expected = self.package.load_file(path, DEVICE)
        for source in path, path.parent, path.parents[2]:
            tensors = cumem.load_safetensors(source)
            self.assertTensors(tensors, expected)
        self.assertEqual({tensor.data_ptr() % 64 for tensor in tensors.values()}, {0})

        names = list(tensors)
        weight_map = {name: f"{index % 3}.safetensors" for index, name in enumerate(names)}
        for index in range(3):
            shard = {name: tensors[name] for name in names[index::3]}
            cumem.save_safetensors(shard, self.folder / f"{index}.safetensors")
            self.assertTensors(self.package.load_file(self.folder / f"{index}.safetensors", DEVICE), shard)
        (self.folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": weight_map}))
        into = {name: self.torch.zeros_like(tensor) for name, tensor in expected.items()}
        cumem.load_safetensors(self.folder, into=into)
        self.assertTensors(into, expected)

    def test_resnet(self):
        self.check("timm/resnet50.a1_in1k")

    def test_minilm(self):
        self.check("sentence-transformers/all-MiniLM-L6-v2")


class Benchmark(TorchCase):
    def test_it_measures_every_case(self):
        script, saved = HERE.parent / "bench" / "checkpoints.py", self.folder / "results.json"
        result = run_python(script, "--size=4", "--loader=Cumem", "--directory", self.folder, "--save", saved)
        self.assertEqual(result.returncode, 0, result.stdout + result.stderr)
        cases = json.loads(saved.read_text())["Cumem"]
        self.assertCountEqual(cases, ["first", "new", "into", "cold", "save", "hold", "version"])
        self.assertEqual(list(self.folder.iterdir()), [saved])
