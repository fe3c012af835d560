"""Writing a packet: a new file that gets, row by row, only what its reader may see.

Each decision that stands is copied under its own id, so that the reader's decisions name what they replace. They all
belong to one stand-in action without a name, and neither that action nor the stand-in run is ever merged.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from medqa_studio.domain.actions import ActionKind
from medqa_studio.domain.identity import to_json
from medqa_studio.domain.items import Item
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.reviews import reader_key, same_reader
from medqa_studio.domain.runs import Prediction, Run
from medqa_studio.imaging import codec
from medqa_studio.imaging.excerpts import Excerpt, only
from medqa_studio.imaging.stack import NOTHING
from medqa_studio.store import Store
from medqa_studio.store.exchange.packet_reach import cut_with
from medqa_studio.store.exchange.transfer import Arrivals, Transfer
from medqa_studio.store.file.connection import EACH, ProjectFile, Role, listed
from medqa_studio.store.file.new_files import lay_out
from medqa_studio.store.file.schema import CUT_WITH, STAND_IN
from medqa_studio.store.history.decisions import IS_FIRST_HEAD, Register
from medqa_studio.store.history.topics import RULES, STUDY, InPacket, Topic, topics_where
from medqa_studio.store.tables.frames import ADD_ABSENT
from medqa_studio.store.tables.packet_items import SETTLED_ELSEWHERE

PAGE_SIZE = 2048

_RULED_ON = f"SELECT json_extract(value, '$.item') FROM decisions WHERE topic = '{Topic.RULING}'"
_ADD_DECISION = "INSERT INTO decisions VALUES (?, 1, ?, ?, ?, ?, ?, '', ?)"


@dataclass(frozen=True)
class PacketContents:
    reader: str
    items: Sequence[Item]
    queue: frozenset[str]  # the items that await the reader's verdict
    answers: Mapping[str, Prediction]  # one of the stand-in run for each dispute, by the dispute's id
    chosen: Mapping[Register, object]  # the values of the topics that go along only where they are chosen
    outdated: frozenset[Register]  # the reader's own decisions that are to be made again
    seen: Collection[Register]  # what the reader has seen of these items and images
    variants: frozenset[str]  # those whose stored pixels go along
    excerpts: Mapping[str, Excerpt]  # by image


def waiting_items(file: ProjectFile) -> list[str]:
    """Returns the items that need anybody's verdict, the test split first."""
    return file.column("SELECT id FROM item_index WHERE waiting ORDER BY place")


def stored_bytes(file: ProjectFile, image: str) -> tuple[float, int]:
    """Returns the size of the image's average frame, and of its thumbnail."""
    frame = file.value("SELECT avg(length(data)) FROM frames WHERE image = ?", image)
    return frame or 0, file.value("SELECT length(jpeg) FROM thumbnails WHERE image = ?", image) or 0


def variant_bytes(file: ProjectFile, variant: str) -> int:
    return int(file.value("SELECT total(length(data)) FROM variant_pictures WHERE variant = ?", variant))


def write_packet(source: Store, path: Path, contents: PacketContents, progress: Progress) -> None:
    settled = [item.revision.id for item in contents.items if item.id not in contents.queue]
    lists = {
        SETTLED_ELSEWHERE: to_json(settled),
        CUT_WITH: to_json([*(item.id for item in contents.items), *contents.excerpts]),
    }
    lay_out(path, {"study": source.file.study, "addressee": contents.reader, **lists}, PAGE_SIZE)
    with closing(Store(path)) as packet, packet.file.transaction():
        now = datetime.now(UTC).isoformat(timespec="seconds")
        action = "INSERT INTO actions VALUES (1, ?, '', '', ?, ?, 'cut this packet', '', NULL, 1)"
        packet.file.write(action, STAND_IN, now, ActionKind.IMPORT)
        for count, (image, excerpt) in enumerate(contents.excerpts.items()):
            progress("Copying images", count, len(contents.excerpts))
            _copy_image(source, packet, image, excerpt)
        progress("Copying items", 0, 0)
        packet.file.write_many(_ADD_DECISION, [*_standing(source, contents), *_stand_ins(contents)])
        _copy_items(source.file, packet.file, contents)
        if contents.answers:
            packet.runs.add(Run(STAND_IN, "hidden", "packet"), dict(enumerate(contents.answers.values())))
        packet.caches.rebuild(progress)


def write_send_back(source: ProjectFile, path: Path, reader: str) -> tuple[int, int]:
    """Returns how many decisions it holds, and how many images and runs it names without holding them."""
    from medqa_studio.store.exchange.damage import CHECKSUM, checksum_of

    lay_out(path, {"study": source.study, "addressee": source.addressee, "role": Role.SEND_BACK}, page_size=1024)
    with closing(ProjectFile(path)) as file, file.transaction():
        Transfer(source, file, Arrivals(), silent).send_back(None if source.addressee else reader_key(reader))
        if source.addressee:
            named = f"SELECT subject FROM decisions UNION SELECT id FROM tombstones UNION {_RULED_ON}"
            file.set_meta(CUT_WITH, to_json(sorted(set(cut_with(source)).intersection(file.column(named)))))
        file.set_meta(CHECKSUM, checksum_of(file))
        counts = f"total(topic IN {topics_where(lambda rules: rules.noun)}), total(topic IN (?, ?))"
        decisions, imports = file.rows(f"SELECT {counts} FROM decisions", Topic.IMAGE, Topic.RUN)[0]
        return int(decisions), int(imports)


def _standing(store: Store, contents: PacketContents) -> Iterator[tuple[Any, ...]]:
    revisions = {item.id: item.revision.id for item in contents.items}
    subjects = listed([STUDY, *revisions, *contents.excerpts, *contents.answers])
    # The value comes from the decision, as `standing` may hold a masked form of it that the packet derives again.
    for subject, topic, scope, by, value, heads, depth in store.file.rows(
        "SELECT subject, topic, scope, s.reader, d.value, heads, s.depth FROM standing s JOIN decisions d"
        f" USING (subject, topic, scope) WHERE subject IN {EACH} AND {IS_FIRST_HEAD}",
        subjects,
    ):
        register, rivals = Register(subject, topic, scope), {}
        is_own = same_reader(by, contents.reader) and subject in revisions and scope.startswith(revisions[subject])
        match RULES[topic].packet:
            case InPacket.ALL:
                by = ""
            case InPacket.CHOSEN:
                by, value = "", to_json(contents.chosen[register]) if register in contents.chosen else None
            case InPacket.OWN if is_own and register not in contents.outdated:
                pass
            case InPacket.OWN | InPacket.OWN_EMPTIED if is_own:
                by, value = "", None
            case InPacket.EVERY_RIVAL:
                named = store.decisions.heads(Topic(topic), subject, scope)
                by, value, rivals = "", None, {id_: to_json({**each, "reader": ""}) for id_, each in named.items()}
            case _:
                continue
        yield from ((head, *register, by, rivals.get(head, value), depth) for head in heads.split())


def _stand_ins(contents: PacketContents) -> Iterator[tuple[Any, ...]]:
    """Yields labels in place of file names, a flag on each dispute in place of its reasons, and what was seen."""
    values: list[tuple[str, Topic, object]] = [
        *((image, Topic.LABEL, f"picture {number}") for number, image in enumerate(contents.excerpts, 1)),
        *((case, Topic.FLAG, True) for case in contents.answers),
        *([(STAND_IN, Topic.RUN, True)] if contents.answers else []),
    ]
    yield from ((STAND_IN, subject, topic, "", "", to_json(value), 0) for subject, topic, value in values)
    yield from ((STAND_IN, *register, contents.reader, "true", 0) for register in contents.seen)


def _copy_image(source: Store, packet: Store, image: str, excerpt: Excerpt) -> None:
    header = source.file.value("SELECT header FROM images WHERE id = ?", image)
    packet.file.write("INSERT INTO images VALUES (NULL, ?, ?, '')", image, header)
    tones = source.file.rows("SELECT image, number, tone FROM frames WHERE image = ?", image)
    packet.file.write_many(ADD_ABSENT, tones)
    stack, lacking = source.images.stack(image), source.images.frames.parts(image)
    for number in range(len(tones)):
        part = excerpt.part(number)
        if part == NOTHING or number in lacking:
            continue
        if part is None:
            encoding, data = source.images.frames.encoded(image, number)
        else:
            encoding, data = codec.encode(only(part, stack.frame(number)))
        packet.images.frames.put(image, number, encoding, data, part)
    if thumbnail := source.images.thumbnail(image):
        packet.images.set_thumbnail(image, thumbnail)


def _copy_items(source: ProjectFile, packet: ProjectFile, contents: PacketContents) -> None:
    # A plain table's ids are whatever its owner typed, which may be a file name or a record number.
    origins = [(i.number, i.id, i.source, None if i.source == "table" else i.source_id) for i in contents.items]
    packet.write_many("INSERT INTO origins VALUES (?, ?, ?, ?, '', '{}')", origins)
    revisions = packet.column(f"SELECT json_extract(value, '$') FROM decisions WHERE topic = '{Topic.REVISION}'")
    own_variants = packet.column(
        f"SELECT v.value FROM decisions d, json_each(d.value, '$.variants') v WHERE topic = '{Topic.VARIANT_REVIEW}'"
    )
    variants = [*contents.variants, *own_variants]
    for table, key, ids in (
        ("revisions", "id", revisions),
        ("variants", "id", variants),
        ("variant_pictures", "variant", list(contents.variants)),
    ):
        for rows in source.batches(50, f"SELECT * FROM {table} WHERE {key} IN {EACH}", listed(ids)):
            packet.write_many(f"INSERT INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
