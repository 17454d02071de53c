"""Each rank loads only its own part of a checkpoint, as for tensor parallelism.

    mpirun -n 8 python3 load_slices.py FILE

The ranks need not talk to each other, so on several machines they only have to see the same file.
"""

import os
import sys
import zlib

import cumem

# These are split by columns. Other matrices are split by rows, and every rank gets all of the rest.
BY_COLUMNS = ("o_proj.weight", "down_proj.weight")


def get_number(open_mpi_name: str, mpich_name: str, default: int) -> int:
    return int(os.environ.get(open_mpi_name) or os.environ.get(mpich_name) or default)


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    path = sys.argv[1]
    rank, n_ranks = get_number("OMPI_COMM_WORLD_RANK", "PMI_RANK", 0), get_number("OMPI_COMM_WORLD_SIZE", "PMI_SIZE", 1)
    n_gpus = len(cumem.Device.list()) or 1  # Without a GPU there is the emulator.
    gpu = get_number("OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", 0) % n_gpus

    slices = {}
    for name, entry in cumem.read_safetensors_header(path).entries.items():
        if len(entry.shape) == 2:
            axis = 1 if name.endswith(BY_COLUMNS) else 0
            part = slice(entry.shape[axis] * rank // n_ranks, entry.shape[axis] * (rank + 1) // n_ranks)
            slices[name] = (slice(None), part) if axis else (part,)

    for name, tensor in cumem.load_safetensors(path, framework="cumem", device=gpu, slices=slices).items():
        # One write a line, so that the ranks' lines do not mix.
        sys.stdout.write(f"rank {rank}: {name} {tensor.shape} CRC {zlib.crc32(bytes(tensor)):08x}\n")
        sys.stdout.flush()


if __name__ == "__main__":
    try:
        main()
    except (OSError, ValueError, cumem.GLib.Error) as error:
        sys.exit(getattr(error, "message", str(error)))
