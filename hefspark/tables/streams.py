"""From a file's bytes to lines of text."""

import bz2
import gzip
import io
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any, AnyStr, NamedTuple

import charset_normalizer

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_RECORD_BYTES = 64 << 20
SAMPLE_BYTES = 1 << 20
DAMAGE = (OSError, EOFError, UnicodeError, zlib.error, zstd.ZstdError, zipfile.BadZipFile)
TOO_BIG = f"the record is larger than {MAX_RECORD_BYTES >> 20} MB"
UNDECODABLE = "the bytes are not in the file's encoding, which input.encoding names"

_UNICODE = ["utf_8", "utf_16", "utf_32"]
_LEGACY = ["cp932", "euc_jp", "cp1252"]
_COMPRESSED = re.compile(
    rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh[1-9](?:1AY&SY|\x17rE8P))|(?P<zst>\x28\xb5\x2f\xfd|.\x2a\x4d\x18)"
)
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


class Broken(NamedTuple):
    """Stands in for a record that cannot be read."""

    reason: str


def compression_of(head: bytes) -> str | None:
    found = _COMPRESSED.match(head)
    return found.lastgroup if found else None


def decompressed(file: IO[bytes]) -> IO[bytes]:
    """The content of a seekable file, whether it is plain, gzip, bzip2 or zstd."""
    compression = compression_of(file.read(10))
    file.seek(0)
    stream: Any = file
    if compression == "zst":  # public dumps are made with `zstd --long=31`
        stream = zstd.open(file, options={zstd.DecompressionParameter.window_log_max: 31})
    elif compression:
        stream = gzip.open(file) if compression == "gz" else bz2.open(file)  # noqa: SIM115
    return stream


def read_sample(stream: IO[bytes], size: int) -> bytes:
    """The first bytes, or as many of them as a file that is cut off still has."""
    sample = bytearray()
    with suppress(EOFError):
        while len(sample) < size and (chunk := stream.read(4096)):
            sample += chunk
    return bytes(sample)


def encoding_of(sample: bytes, named: str | None) -> str:
    """UTF-8 stays UTF-8 even if another encoding is named: one setting serves all files."""
    matches = charset_normalizer.from_bytes(
        sample,
        cp_isolation=[*_UNICODE, *([named] if named else _LEGACY)],
        threshold=100,  # posts are noisy by nature
        preemptive_behaviour=False,
    )
    best = matches.best()
    if best is None or (named and sample.isascii()):
        return named or "utf_8"
    return "utf_8" if any("utf_8" in m.could_be_from_charset for m in matches) else best.encoding


def as_text(stream: IO[bytes], encoding: str) -> IO[str]:
    """Line ends are left alone, and bad bytes are marked so that they cost one record."""
    codec = "utf_8_sig" if encoding == "utf_8" else encoding
    errors = "replace" if re.match("utf.?(16|32)", codec) else "surrogateescape"
    return io.TextIOWrapper(stream, codec, errors, newline="")


def has_bad_bytes(text: str) -> bool:
    return not text.isascii() and _ESCAPED_BYTE.search(text) is not None


def bounded_lines(stream: IO[AnyStr]) -> Iterator[AnyStr | Broken]:
    """Lines with their ends. One past the limit is passed over without being held."""
    while line := stream.readline(MAX_RECORD_BYTES):
        if len(line) < MAX_RECORD_BYTES:
            yield line
            continue
        while line and line[-1:] not in ("\n", b"\n"):
            line = stream.readline(SAMPLE_BYTES)
        yield Broken(TOO_BIG)
