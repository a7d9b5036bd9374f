"""The checksum inside a head's weights file."""

import re
import zlib

# A head's weights file carries its own checksum, which so goes wherever the file is copied. It is
# safetensors' own metadata, which earlier versions ignore. It has a fixed size and place, so taking
# it out gives back the very bytes that a bundle's fingerprint has always been made from.
# The file begins with its header's length in 8 bytes, and then the header's opening brace.
HEADER_START = 9
# 40 bytes with the spaces, which keeps the tensors aligned.
CHECKSUM_ENTRY = b'"__metadata__":{"crc32":"%08x"},    '
ANY_CHECKSUM_ENTRY = re.compile(rb'"__metadata__":\{"crc32":".{8}"\},    ', re.DOTALL)


def with_checksum(content: bytes) -> bytes:
    """Add a checksum to a safetensors file that has some tensors and no metadata."""
    entry = CHECKSUM_ENTRY % zlib.crc32(content)
    return _resized_header(content, len(entry)) + entry + content[HEADER_START:]


def without_checksum(content: bytes) -> bytes:
    entry = ANY_CHECKSUM_ENTRY.match(content, HEADER_START)
    return _resized_header(content, -len(entry[0])) + content[entry.end() :] if entry else content


def has_wrong_checksum(content: bytes) -> bool:
    """Check a weights file. One from an earlier version has no checksum, and passes."""
    bare = without_checksum(content)
    return bare is not content and with_checksum(bare) != content


def _resized_header(content: bytes, more: int) -> bytes:
    length = max(int.from_bytes(content[:8], "little") + more, 0)
    return length.to_bytes(8, "little") + content[8:HEADER_START]
