"""From a file's bytes to lines of text."""

import bz2
import gzip
import io
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import IO, Any, AnyStr, NamedTuple

import charset_normalizer

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_RECORD_BYTES = 64 << 20
SAMPLE_BYTES = 1 << 20
ZIP_MARK = b"PK\x03\x04"
DAMAGE = (
    *(OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError, zstd.ZstdError),
    *(zipfile.BadZipFile, tarfile.TarError),
)
CUT_OFF = (EOFError, tarfile.ReadError)
TOO_BIG = f"the record is larger than {MAX_RECORD_BYTES >> 20} MB"
UNDECODABLE = "the bytes are not in the file's encoding, which input.encoding names"

# Posts shrink 5 to 30 times. Small files may do as they like, such as Excel's 2**20 empty rows.
_MAX_EXPANSION, _FREE_BYTES, _FREE_LINES = 200, 256 << 20, 1 << 21
_UNICODE = ["utf_8", "utf_16", "utf_32"]
_LEGACY = ["cp932", "euc_jp", "cp1252"]
_COMPRESSED = re.compile(
    rb"(?P<gz>\x1f\x8b)|(?P<bz2>BZh[1-9](?:1AY&SY|\x17rE8P))|(?P<zst>\x28\xb5\x2f\xfd|.\x2a\x4d\x18)"
    rb"|(?P<xz>\xfd7zXZ\0)"
)
_ESCAPED_BYTE = re.compile("[\udc80-\udcff]")


class Broken(NamedTuple):
    """Stands in for a record that cannot be read."""

    reason: str


def compression_of(head: bytes) -> str | None:
    found = _COMPRESSED.match(head)
    return found.lastgroup if found else None


def decompressed(file: IO[bytes]) -> IO[bytes]:
    """Return the content of a seekable file, whether it is plain, gzip, bzip2, xz or zstd."""
    compression = compression_of(file.read(10))
    file.seek(0)
    if compression is None:
        return file
    long_window = {int(zstd.DecompressionParameter.window_log_max): 31}  # as in public dumps
    openers: dict[str, Callable[[IO[bytes]], Any]] = {
        "gz": gzip.open,
        "bz2": bz2.open,
        "xz": lzma.open,
        "zst": lambda file: zstd.open(file, options=long_window),
    }
    return io.BufferedReader(_Expanding(openers[compression](file), file.tell), 1 << 16)


def zip_member(bundle: zipfile.ZipFile, name: str) -> IO[bytes]:
    """Open a member of a zip file, unless it expands as no real data does."""
    entry = bundle.getinfo(name)
    _require_usual_expansion(entry.compress_size, entry.file_size, what=name)
    return io.BufferedReader(_Expanding(bundle.open(entry), lambda: entry.compress_size), 1 << 16)


def _require_usual_expansion(packed: int, size: int, lines: int = 0, what: str = "it") -> None:
    if size > max(_FREE_BYTES, _MAX_EXPANSION * packed):
        raise OSError(f"{what} expands past the limit of {_MAX_EXPANSION} times its size")
    if lines > max(_FREE_LINES, packed):
        raise OSError(f"{what} expands past the limit of one line for each compressed byte")


class _Expanding(io.RawIOBase):
    """A decompressing stream that stops when it has given too much for the bytes that it took."""

    def __init__(self, stream: Any, packed: Callable[[], int]) -> None:
        self._stream, self._packed, self._lines = stream, packed, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        if whence == io.SEEK_SET and offset < self._stream.tell():
            self._lines = 0
        return int(self._stream.seek(offset, whence))

    def readinto(self, buffer: Any) -> int:
        chunk = self._stream.read1(min(len(buffer), SAMPLE_BYTES))
        self._lines += chunk.count(b"\n") or chunk.count(b"\r")
        _require_usual_expansion(self._packed(), self._stream.tell(), self._lines)
        buffer[: len(chunk)] = chunk
        return len(chunk)


def read_sample(stream: IO[bytes], size: int) -> bytes:
    """Return the first bytes, or as many of them as a file that is cut off still has."""
    sample = bytearray()
    with suppress(*CUT_OFF):
        while len(sample) < size and (chunk := stream.read(4096)):
            sample += chunk
    return bytes(sample)


def encoding_of(sample: bytes, named: str | None) -> str:
    """Detect the encoding. UTF-8 stays so if another is named: one setting serves all files."""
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
    """Decode a stream. Line ends stay, and bad bytes are marked so that they cost one record."""
    codec = "utf_8_sig" if encoding == "utf_8" else encoding
    errors = "replace" if re.match("utf.?(16|32)", codec) else "surrogateescape"
    return io.TextIOWrapper(stream, codec, errors, newline="")


def has_bad_bytes(text: str) -> bool:
    return not text.isascii() and _ESCAPED_BYTE.search(text) is not None


def bounded_lines(stream: IO[AnyStr]) -> Iterator[AnyStr | Broken]:
    """Yield lines with their ends. One past the limit is passed over without being held."""
    while line := stream.readline(MAX_RECORD_BYTES):
        if len(line) < MAX_RECORD_BYTES:
            yield line
            continue
        while line and line[-1:] not in ("\n", b"\n"):
            line = stream.readline(SAMPLE_BYTES)
        yield Broken(TOO_BIG)
