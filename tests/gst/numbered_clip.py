"""Writes H.264 whose frames tell their own number. Its macroblocks are raw samples (I_PCM), so it needs no encoder."""

WIDTH, HEIGHT = 160, 96


def get_values(number):
    """Return the frame's Y, U and V, which fill their planes. None is 0, which could be taken for a start code."""
    return 16 + number % 200, 16 + number // 200, 215 - number % 200


def golomb(*values):
    return "".join(f"{value + 1:b}".zfill(2 * (value + 1).bit_length() - 1) for value in values)


def pack(bits):
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8, "big")


def unit(kind, payload):
    return b"\0\0\0\1" + bytes([0x60 | kind]) + payload


def encode_frame(number):
    y, u, v = get_values(number)
    samples = bytes([y] * 256 + [u] * 64 + [v] * 64)
    # The first macroblock, an I slice, parameter set 0; frame 0; the picture's id; no marking; no change of quantizer.
    header = golomb(0, 7, 0) + "0000" + golomb(number % 2) + "00" + golomb(0)
    raw = golomb(25)
    others = (pack(raw) + samples) * (WIDTH * HEIGHT // 256 - 1)
    return unit(5, pack(header + raw) + samples + others + pack("1"))


def write(path, n_frames):
    # Constrained baseline, level 3.1; set 0, 4 bits of frame number, output in order, one reference; whole frames.
    sequence = golomb(0, 0, 2, 1) + "0" + golomb(WIDTH // 16 - 1, HEIGHT // 16 - 1) + "1100" + "1"
    # Sets 0 and 0, CAVLC, one slice group, and every default.
    picture = golomb(0, 0) + "00" + golomb(0, 0, 0) + "000" + golomb(0, 0, 0) + "000" + "1"
    headers = unit(7, bytes([66, 0xC0, 31]) + pack(sequence)) + unit(8, pack(picture))
    path.write_bytes(headers + b"".join(map(encode_frame, range(n_frames))))
