"""The ZIP file of an `.eval` log, also one that was never closed."""

import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

from medqa_studio.domain.errors import InputError
from medqa_studio.formats.tables.allowance import Allowance
from medqa_studio.imaging.codec import zstd

MAX_MEMBER = 256 << 20
SIGNATURE = b"PK\x03\x04"
_SMALL_MEMBER = 32 << 20
_MOST_EXPANSION = 30  # of a larger one
_LOCAL_HEADER = struct.Struct("<4s2xHH4xIIIHH")
_ZIP64_SIZES = struct.Struct("<H2xQQ")
_ZSTANDARD = 93
_DAMAGE = (zipfile.BadZipFile, zstd.ZstdError, zlib.error, EOFError, RuntimeError, ValueError)
_EMPTY_ZIP = b"PK\x05\x06" + bytes(18)


class Archive:
    def __init__(self, path: Path, file: BinaryIO) -> None:
        self._path, self._length = path, file.seek(0, 2)
        try:
            self._zip, self.is_whole = zipfile.ZipFile(file), True
        except (zipfile.BadZipFile, NotImplementedError, ValueError):
            self._zip, self.is_whole = zipfile.ZipFile(BytesIO(_EMPTY_ZIP)), False
            self._zip.fp, self._zip.filelist = file, list(self._walk(file))
        self.members = {info.filename: info for info in self._zip.infolist()}  # one that was written again counts once

    def check_limits(self) -> None:
        """Refuses the file if its members' declared sizes are out of proportion to it."""
        allowance = Allowance(self._path)
        for name, member in self.members.items():
            limit = min(MAX_MEMBER, _SMALL_MEMBER + _MOST_EXPANSION * min(member.compress_size, self._length))
            if member.file_size > limit:
                raise InputError(self._path, f"unpacks to more than {limit >> 20} MiB, the limit for its size", name)
            allowance.spend(member.file_size)

    def read(self, name: str) -> bytes:
        info = copy(member := self.members[name])
        if is_zstandard := info.compress_type == _ZSTANDARD:
            # Inspect writes a large member as several frames, and every `zipfile` stops after the first.
            info.compress_type, info.file_size = zipfile.ZIP_STORED, info.compress_size
            del info.CRC
        with suppress(*_DAMAGE), self._zip.open(info) as packed:
            data = (zstd.ZstdFile(packed) if is_zstandard else packed).read(member.file_size + 1)
            if zlib.crc32(data) == member.CRC:
                return data
        raise InputError(self._path, "is damaged", name)

    def _walk(self, file: BinaryIO) -> Iterator[zipfile.ZipInfo]:
        """Yields the whole members of a cut file. The directory is written last, but each has a header of its own."""
        offset = file.seek(0)
        while len(header := file.read(_LOCAL_HEADER.size)) == _LOCAL_HEADER.size and header.startswith(SIGNATURE):
            _, _, method, checksum, packed, size, name_length, extra_length = _LOCAL_HEADER.unpack(header)
            info, extra = zipfile.ZipInfo(file.read(name_length).decode(errors="replace")), file.read(extra_length)
            if packed == 0xFFFFFFFF and len(extra) >= _ZIP64_SIZES.size:
                _, size, packed = _ZIP64_SIZES.unpack_from(extra)
            if file.tell() + packed > self._length or not (packed or info.filename.endswith("/")):
                return
            info.header_offset, info.compress_type, info.CRC = offset, method, checksum
            info.compress_size, info.file_size, offset = packed, size, file.seek(packed, 1)
            yield info
