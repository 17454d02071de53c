"""Takes the device memory that send-memory.js offers, reads it and overwrites it.

python3 receive_memory.py ADDRESS
"""

import os
import sys

import cumem
from cumem import Gio, GLib


def main(address: str) -> None:
    connection = Gio.DBusConnection.new_for_address_sync(
        address, Gio.DBusConnectionFlags.AUTHENTICATION_CLIENT, None, None
    )
    reply, descriptors = connection.call_with_unix_fd_list_sync(
        None, "/org/example/Memory", "org.example.Memory", "Share", None, GLib.VariantType("(hv)"), 0, -1, None, None
    )
    fd = descriptors.get(reply.get_child_value(0).get_handle())
    try:
        gpu = cumem.Context.get_default().import_fd(fd, reply.get_child_value(1).get_variant())
    finally:
        os.close(fd)

    with gpu:
        print(bytes(gpu).decode())
        gpu.write(b"Hello from Python".ljust(len(gpu)))
    connection.close_sync(None)


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    try:
        main(sys.argv[1])
    except GLib.Error as error:
        sys.exit(error.message)
