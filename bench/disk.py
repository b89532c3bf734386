"""Usage: disk.py FILE SIZE. Writes and flushes that many bytes: the disk's share of a sync."""

import ctypes
import os
import sys

BLOCK = 2**20
WINDOW = 16 * BLOCK
WRITE, WAIT_FOR_WRITE = 2, 7  # flags of sync_file_range


def main(path: str, size: int) -> None:
    """As quickly as we know how: write-back starts at once, and the page cache stays small."""
    sync_file_range = ctypes.CDLL(None).sync_file_range
    sync_file_range.argtypes = (ctypes.c_int, ctypes.c_int64, ctypes.c_int64, ctypes.c_uint)
    block = memoryview(os.urandom(BLOCK))
    with open(path, "wb", buffering=0) as file:
        for offset in range(0, size, BLOCK):
            file.write(block[: size - offset])
            sync_file_range(file.fileno(), offset, BLOCK, WRITE)
            if offset >= WINDOW:
                sync_file_range(file.fileno(), offset - WINDOW, BLOCK, WAIT_FOR_WRITE)
                os.posix_fadvise(file.fileno(), offset - WINDOW, BLOCK, os.POSIX_FADV_DONTNEED)
        os.fsync(file.fileno())


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
