"""Moves blocks of a key-value cache to pinned memory and back, while PyTorch computes.

One batch holds the blocks of all layers. On a detached stream it runs after PyTorch's earlier work, but beside its
later work.
"""

import torch

import cumem

N_LAYERS, N_BLOCKS, BLOCK_SIZE = 8, 64, 32 << 10
EVICTED = [3, 4, 17, 40, 63]


def main() -> None:
    context = cumem.get_context()
    device = "cpu" if context.is_emulated() else "cuda"
    cache = [torch.randint(256, (N_BLOCKS, BLOCK_SIZE), dtype=torch.uint8, device=device) for _ in range(N_LAYERS)]
    expected = [layer.clone() for layer in cache]
    weights = torch.eye(512, device=device)

    host = cumem.PinnedMemory.new(context, N_LAYERS * len(EVICTED) * BLOCK_SIZE)
    offload, restore = cumem.Batch(), cumem.Batch()
    for number, layer in enumerate(cache):
        memory = cumem.Tensor.from_object(layer).get_memory()
        places = [(slot * BLOCK_SIZE, block * BLOCK_SIZE) for slot, block in enumerate(EVICTED, number * len(EVICTED))]
        offload.add_ranges(host, memory, [(on_host, on_gpu, BLOCK_SIZE) for on_host, on_gpu in places])
        restore.add_ranges(memory, host, [(on_gpu, on_host, BLOCK_SIZE) for on_host, on_gpu in places])

    stream = cumem.Stream.new_detached(context)
    offload.run(stream)
    x = weights @ weights  # Overlaps, and so must leave the evicted blocks alone.
    stream.join()  # PyTorch's later work waits for the offload. The CPU does not.
    for layer in cache:
        layer[EVICTED] = 0

    restore.run(stream)
    x = x @ weights
    stream.join()

    if not all(map(torch.equal, cache, expected)) or not torch.equal(x, weights):
        raise SystemExit("The cache came back changed")
    print(f"{N_LAYERS * len(EVICTED)} blocks went out and came back")


if __name__ == "__main__":
    main()
