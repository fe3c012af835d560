"""An image's frames. A packet holds only some, or some lines of them, and a restored backup none at first."""

import json
from collections.abc import Iterable, Sequence
from functools import cache, partial

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.identity import to_json
from medqa_studio.domain.images import Header, Region, Tone
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.imaging import codec, display
from medqa_studio.imaging.encoding import thumbnail_of
from medqa_studio.imaging.masking import blank
from medqa_studio.imaging.stack import NOTHING, Part, Stack
from medqa_studio.store.file.connection import ProjectFile

ABSENT = ""  # the encoding of a frame whose pixels are not in this file
ADD_ABSENT = "INSERT INTO frames VALUES (?, ?, ?, '', x'')"  # takes an image, a number and a tone
_GONE = "This image is no longer in the project."


class Frames:
    def __init__(self, file: ProjectFile) -> None:
        self._file = file

    def stack(self, image: str) -> Stack:
        header = self._file.value("SELECT header FROM images WHERE id = ?", image)
        if header is None:
            raise StudioError(_GONE)
        fetch = partial(self.encoded, image)
        return Stack(Header.from_json(json.loads(header)), self.tones(image), fetch, self.parts(image))

    def encoded(self, image: str, number: int) -> tuple[str, bytes]:
        sql = "SELECT encoding, data FROM frames WHERE image = ? AND number = ?"
        for encoding, data in self._file.rows(sql, image, number):
            return encoding, data
        raise StudioError(_GONE)

    def tones(self, image: str) -> list[Tone]:
        read_tone = cache(lambda text: Tone.from_json(json.loads(text)))
        return list(map(read_tone, self._file.column("SELECT tone FROM frames WHERE image = ? ORDER BY number", image)))

    def parts(self, image: str) -> dict[int, Part]:
        """Returns what is held of each frame that is not whole."""
        absent = self._file.column("SELECT number FROM frames WHERE image = ? AND encoding = ''", image)
        rows = self._file.rows("SELECT number, rows, columns FROM frame_parts WHERE image = ?", image)
        lines = cache(lambda text: frozenset(json.loads(text)))
        return dict.fromkeys(absent, NOTHING) | {row[0]: Part(lines(row[1]), lines(row[2])) for row in rows}

    def incomplete_images(self) -> list[str]:
        return self._file.column("SELECT image FROM frames WHERE encoding = '' UNION SELECT image FROM frame_parts")

    def put(self, image: str, number: int, encoding: str, data: bytes, part: Part | None = None) -> None:
        key = "image = ? AND number = ?"
        self._file.write(f"UPDATE frames SET encoding = ?, data = ? WHERE {key}", encoding, data, image, number)
        self._file.write(f"DELETE FROM frame_parts WHERE {key}", image, number)
        if part:
            lines = to_json(sorted(part.rows)), to_json(sorted(part.columns))
            self._file.write("INSERT INTO frame_parts VALUES (?, ?, ?, ?)", image, number, *lines)

    def blank(self, image: str, masks: Iterable[str], progress: Progress = silent) -> bool:
        """Takes all of the image's masks: the fill comes from outside every one. Returns whether a frame changed."""
        regions: Sequence[Region] = [Region(**json.loads(scope)) for scope in masks]
        if not regions:
            return False
        stack, parts, changed = self.stack(image), self.parts(image), False
        for number, tone in enumerate(self.tones(image)):
            progress("Masking", number, stack.header.frame_count)
            if parts.get(number) != NOTHING:
                pixels = stack.frame(number)
                encoding, data = codec.encode(blank(pixels, regions, display.to_picture(pixels, tone, stack.header)))
                changed |= (
                    self._file.write(
                        "UPDATE frames SET encoding = ?1, data = ?2 WHERE image = ?3 AND number = ?4 AND data != ?2",
                        *(encoding, data, image, number),
                    )
                    > 0
                )
        return changed

    def redraw_thumbnail(self, image: str) -> None:
        stack = self.stack(image)
        self._file.write("DELETE FROM thumbnails WHERE image = ?", image)
        if stack.header.slices // 2 in stack.available(None, 0):
            self._file.write("INSERT INTO thumbnails VALUES (?, ?)", image, thumbnail_of(stack))
