"""The way back from a damaged or lost project: decisions from a backup, pixels from wherever they still are."""

from collections import Counter
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from medqa_studio.domain.errors import DamagedRecords, InputError, Skipped
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.domain.text import counted, local_time
from medqa_studio.domain.variants import IMPORTED
from medqa_studio.imaging.readers import read_images
from medqa_studio.imaging.stack import NotHeld
from medqa_studio.store import Store
from medqa_studio.store.exchange import salvage
from medqa_studio.store.exchange.backup_folder import Backup, backups_for, backups_of_study
from medqa_studio.store.exchange.backups import write_project
from medqa_studio.store.exchange.damage import refuse_if_damaged
from medqa_studio.store.exchange.merging import merge_erasures
from medqa_studio.store.file.connection import ProjectFile
from medqa_studio.store.file.errors import DamagedFile
from medqa_studio.store.file.new_files import free_name, journal_of, new_file
from medqa_studio.workflows.backups.rolling import Backups
from medqa_studio.workflows.given_paths import check_exist
from medqa_studio.workflows.packets.merging import Merging
from medqa_studio.workflows.pictures import draw_variant

__all__ = ["Backup", "backups_for", "recover"]


@dataclass(frozen=True)
class Recovery:
    backup: Backup | None  # None if only damaged records were set aside
    added: Sequence[str]  # what the backup added to a project that was sound
    set_aside: Path | None  # where the damaged file is now
    images_without_pixels: int
    variants_without_pixels: int  # imported ones, which no recipe gives
    damaged: Sequence[str] = ()  # the records that could not be read

    @property
    def lines(self) -> list[str]:
        lines = [f"Restored from the backup of {local_time(self.backup.time)}.", *self.added] if self.backup else []
        if self.damaged:
            listed = "; ".join(f"{what} ({count:,})" for what, count in Counter(self.damaged).items())
            lines.append(f"Set aside as damaged: {listed}. Ask those readers to send back again, and merge that.")
        if self.set_aside:
            lines.append(f"The damaged file is kept as {self.set_aside}. Delete it once all is well.")
        if self.images_without_pixels:
            lines.append(
                f"Still without pictures: {counted(self.images_without_pixels, 'image')}."
                " Restore again with the image files or another copy of the project."
            )
        elif self.variants_without_pixels:
            lacking = counted(self.variants_without_pixels, "imported variant")
            lines.append(f"Still without pictures: {lacking}. Restore again with another copy of the project.")
        return lines


def recover(
    project: Path, backup: Backup | None = None, pixels_from: Sequence[Path] = (), progress: Progress = silent
) -> Recovery:
    """Restores a project that is not open. `pixels_from` takes copies of it, image files and folders."""
    check_exist(pixels_from)
    if backup:
        _check_sound(backup.path)
    is_sound = _is_sound(project)
    aside, damaged = _repair(project) if is_sound else (None, [])
    backup = backup or _best_backup(project)
    if backup is None:
        if not damaged:
            raise InputError(project, "this computer has no backup of a project at this path")
        with closing(Store(project)) as store:
            return Recovery(None, [], aside, *_refill(store, pixels_from, progress), damaged)
    if is_sound:
        # Damage inside a picture shows only when it is used.
        with suppress(DamagedFile), closing(Store(project)) as store:
            summary = Merging(store, "").merge([backup.path], progress)
            added = [summary.headline, *summary.details]
            return Recovery(backup, added, aside, *_refill(store, pixels_from, progress), damaged)
    rebuilt = free_name(project, "restored")
    with new_file(rebuilt) as unfinished:
        damaged = write_project(backup.path, unfinished)
        with closing(Store(unfinished)) as store:
            lacking = _refill(store, [project, *pixels_from] if project.exists() else pixels_from, progress)
    return Recovery(backup, [], _take_place(rebuilt, project), *lacking, damaged)


def _repair(project: Path) -> tuple[Path | None, list[str]]:
    """Deletes the damaged records, if there are any. Returns the copy that keeps them, and what they were."""
    with closing(ProjectFile(project)) as file:
        try:
            refuse_if_damaged(file)
        except DamagedRecords:
            file.copy_to(aside := free_name(project, "damaged"))
        else:
            return None, []
    with closing(Store(project, repair=True)) as store:
        return aside, store.repaired


def _best_backup(project: Path) -> Backup | None:
    """Returns the newest that is sound; for a sound project, the newest with work that it lacks."""
    from_here = backups_for(project)
    if from_here and _is_sound(project):
        with closing(Store(project)) as store:
            from_here = [Backups(store, "").ahead() or from_here[0], *from_here]
    return next((backup for backup in from_here if _is_sound(backup.path)), None)


def _check_sound(path: Path) -> None:
    with closing(ProjectFile(path)) as file:
        file.check_sound()


def _is_sound(path: Path) -> bool:
    # A file that is busy or of a newer format is not damaged, and is refused.
    if not path.exists():
        return False
    try:
        _check_sound(path)
    except DamagedFile:
        return False
    return True


def _refill(store: Store, sources: Sequence[Path], progress: Progress) -> tuple[int, int]:
    """Returns how many images, and how many variants, still lack pixels."""
    with store.file.transaction():
        # The backup may be older than a mask or a purge that another file knows of.
        merge_erasures(store, [*(each.path for each in backups_of_study(store.file.study)), *sources], progress)
        pictures = [path for path in sources if not salvage.take_pixels(path, store, progress)]
        is_lacking = store.images.frames.incomplete_images()
        for image in read_images(pictures, progress, with_former=True) if is_lacking else ():
            if not isinstance(image, Skipped):
                store.images.refill(image)
        store.masks.forget_outdated_variants()
        undrawn = _redraw_variants(store, progress)
    store.erasure.compact_if_due()
    return len(store.images.frames.incomplete_images()), undrawn


def _redraw_variants(store: Store, progress: Progress) -> int:
    """Draws variants whose pixels were found nowhere from their recipes. Returns how many have no recipe."""
    variants, imported = store.variants.load(salvage.variants_without_pixels(store.file)).values(), 0
    for done, variant in enumerate(variants):
        progress("Drawing variants", done, len(variants))
        images = store.images.load(view.image for view in variant.views)
        if not all(view.image in images and images[view.image].masks == view.masks for view in variant.views):
            continue
        if variant.recipe.version == IMPORTED:
            imported += 1
            continue
        with suppress(NotHeld):
            store.variants.add(variant, draw_variant(store.images.stack, variant.views, variant.recipe))
    return imported


def _take_place(rebuilt: Path, project: Path) -> Path | None:
    aside = free_name(project, "damaged")
    try:
        for old, new in ((journal_of(project), journal_of(aside)), (project, aside)):
            if old.exists():
                old.rename(new)
        rebuilt.rename(project)
    except OSError as error:
        raise InputError(project, f"it cannot be replaced ({error.strerror}); open {rebuilt.name} instead") from error
    return aside if aside.exists() else None
