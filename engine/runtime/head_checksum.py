"""The checksum that a head's weights file carries, so that it goes wherever the file is copied.

It is safetensors' own metadata, which earlier versions ignore. It has a fixed size and place, so
taking it out gives back the very bytes that a bundle's fingerprint has always been made from.
"""

import re
import zlib

# The file begins with its header's length in 8 bytes, and then the header's opening brace.
START = 9
# 40 bytes with the spaces, which keeps the tensors aligned.
ENTRY = b'"__metadata__":{"crc32":"%08x"},    '
ANY_ENTRY = re.compile(rb'"__metadata__":\{"crc32":".{8}"\},    ', re.DOTALL)


def added(content: bytes) -> bytes:
    """`content` is a safetensors file with some tensors and no metadata."""
    entry = ENTRY % zlib.crc32(content)
    return _resized(content, len(entry)) + entry + content[START:]


def removed(content: bytes) -> bytes:
    entry = ANY_ENTRY.match(content, START)
    return _resized(content, -len(entry[0])) + content[entry.end() :] if entry else content


def is_wrong(content: bytes) -> bool:
    """False for a file from an earlier version, which has none."""
    bare = removed(content)
    return bare is not content and added(bare) != content


def _resized(content: bytes, more: int) -> bytes:
    length = max(int.from_bytes(content[:8], "little") + more, 0)
    return length.to_bytes(8, "little") + content[8:START]
