import cumem

with cumem.DeviceMemory.new(cumem.get_context(), 13) as gpu:
    gpu.write(b"Hello, GPU...")
    gpu[10:].set(b"!")
    print(bytes(gpu).decode())
