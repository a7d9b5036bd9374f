"""Give freed memory back to the system."""

import ctypes
import platform


def release() -> None:
    """Trim the heap. Loading or scoring frees hundreds of megabytes that glibc would keep."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)
