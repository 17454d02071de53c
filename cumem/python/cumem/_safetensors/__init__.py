"""Checkpoints in the safetensors format, which only this package knows: the library sees batches."""
