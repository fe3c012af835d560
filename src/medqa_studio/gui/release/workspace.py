"""Release: what will leave, what is held back and why, and the export."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from medqa_studio.domain.findings import Finding
from medqa_studio.domain.items import TEST, ItemFilter
from medqa_studio.domain.progress import Progress
from medqa_studio.domain.reviews import Status
from medqa_studio.domain.text import counted, local_time
from medqa_studio.gui import preferences
from medqa_studio.gui.errors import guarded
from medqa_studio.gui.release import dialogs
from medqa_studio.gui.release.findings import finding_card
from medqa_studio.gui.session import Session
from medqa_studio.gui.widgets.buttons import KeyButton, action_button, button
from medqa_studio.gui.widgets.dialogs import Dialog, choose_file, choose_folder
from medqa_studio.gui.widgets.inputs import Choice
from medqa_studio.gui.widgets.layout import STRETCH, beside, boxed, clear, column, row, rule, scrolling
from medqa_studio.gui.widgets.text import Text, caption, set_look
from medqa_studio.gui.workspace import Workspace
from medqa_studio.workflows.releasing import Preview


class ReleaseWorkspace(Workspace):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "release")
        self._preview: Preview | None = None
        self._findings: list[Finding] = []
        self._against = [path for path in preferences.training_data(self.workflows.path) if path.exists()]
        self._split = Choice("Split", [(TEST, TEST)])
        self._verdict, self._compared = Text(role="heading"), Text(role="small", wrap=True)
        self._cards, self._held, self._past = column(), column(gap=4), column()
        self._count, self._leaving = Text(role="title"), Text(role="muted", wrap=True)
        self._export = self.bind("release.export", self._start_export)
        against = action_button(self.bind("release.against", self._choose_training_data))
        check = column(
            row((column(self._verdict, self._compared, gap=2), 1), against),
            (scrolling(column(self._cards, STRETCH)), 1),
            gap=12,
            margins=(20, 14),
        )
        tools = [
            self.bind(f"release.{name}", partial(open_, session))
            for name, open_ in (("split", dialogs.split_by_seed), ("licences", dialogs.edit_licences))
        ]
        facts = column(
            self._count,
            self._leaving,
            6,
            rule(),
            caption("Held back"),
            self._held,
            6,
            rule(),
            caption("Releases"),
            self._past,
            STRETCH,
        )
        side = column(
            row(caption("Ready to export"), STRETCH, self._split),
            (scrolling(facts), 1),
            row(*((action_button(tool), 1) for tool in tools)),
            KeyButton(self._export, "accent", tall=True),
            margins=(18, 14),
        )
        self.set_content(beside(boxed(check), boxed(side, "panel"), "release", 27))
        self._split.activated.connect(guarded(self.refresh))

    def refresh(self) -> None:
        workflows, session = self.workflows, self.session
        self._preview = None
        self._export.setEnabled(False)
        counts = session.read(workflows.library.counts).split
        if not (splits := [name for name in session.read(workflows.library.splits) if name in counts]):
            self._show_why_nothing()
            return
        self._split.offer((f"{name} split", name) for name in splits)
        split, against = self._split.value, list(self._against)

        def look(progress: Progress) -> tuple[Preview, list[Finding]]:
            return workflows.releasing.preview(split), workflows.checking.check(split, against, progress)

        self.show_empty("The release check has not run", "", ("Run it", self.refresh))
        # A training folder that cannot be read must not stop the next check too.
        self._against = []
        self._preview, self._findings = session.run_job("Checking the split", look)
        self._against = against
        preferences.remember_training_data(workflows.path, against)
        self._show_check(self._preview)
        self._show_contents(self._preview)
        self._export.setEnabled(bool(self._preview.leaving))
        self.show_content()

    def _show_check(self, preview: Preview) -> None:
        if blocking := sum(map(preview.is_blocked_by, self._findings)):
            self._verdict.say(f"✗ {counted(blocking, 'finding')} to fix before the export", "bad")
        else:
            self._verdict.say(
                *(("✓ Nothing blocks the export", "good") if preview.leaving else ("○ No item is verified yet", ""))
            )
        names = ", ".join(path.name for path in self._against)
        self._compared.setText(
            f"Compared with the other splits{f', and with {names}' if names else ' of this project'}."
        )
        clear(self._cards)
        for finding in self._findings:
            self._cards.addWidget(finding_card(self.session, finding, preview.is_blocked_by(finding)))

    def _show_contents(self, preview: Preview) -> None:
        self._count.setText(counted(len(preview.leaving), "item"))
        images = len({view.image for item in preview.leaving for view in item.content.views})
        sentences = [f"Verified, on {counted(images, 'image')}, with {counted(len(preview.variants), 'kept variant')}."]
        if not preview.is_new:
            sentences.append(f"This is release {preview.name}, unchanged.")
        elif preview.changes:
            sentences.append(str(preview.changes))
        self._leaving.setText(" ".join(sentences) if preview.leaving else "Only verified items are exported.")
        unsplit = self.session.read(partial(self.workflows.library.item_ids, ItemFilter(split="")))
        held = {reason: [item.id for item in items] for reason, items in preview.held_back.items()} | (
            {"in no split": unsplit} if unsplit else {}
        )
        clear(self._held)
        for reason, ids in held.items():
            self._held.addWidget(self._held_row(reason, ids))
        for reason, number in preview.variants_held_back.items():
            self._held.addWidget(Text(f"{counted(number, 'variant')}: {reason}", "muted", wrap=True))
        if not (held or preview.variants_held_back):
            self._held.addWidget(Text("Nothing.", "muted"))
        clear(self._past)
        for release in reversed(self.session.read(self.workflows.releasing.releases)):
            count = counted(len(release.contents.items), "item")
            size = f"{count} of {release.contents.split}, {local_time(release.time)}"
            self._past.addLayout(
                column(
                    Text(release.name, "strong", wrap=True),
                    Text(f"{size}. {release.changes or ''}", "small", wrap=True),
                    gap=0,
                )
            )
        if self._past.isEmpty():
            self._past.addWidget(Text("None yet. Each export is recorded here.", "muted", wrap=True))

    def _held_row(self, reason: str, ids: Sequence[str]) -> QWidget:
        reason = "in conflict" if reason == Status.CONFLICT else reason
        opener = button("Open ›", partial(self.session.show_items, ids, reason.capitalize()))
        opener.setAccessibleName(f"Open the items that are {reason}")
        set_look(opener, "segment")
        return boxed(row(Text(f"{len(ids):,}", "strong"), (Text(reason), 1), opener))

    def _show_why_nothing(self) -> None:
        library = "Go to the Library", partial(self.session.go, "library")
        if self.workflows.library.item_ids(limit=1):
            advice = "A release is one split. Split the items at random, or select them in the Library and move them."
            self.show_empty(
                "No item is in a split yet",
                advice,
                ("Split at random (seeded)…", partial(dialogs.split_by_seed, self.session)),
                library,
            )
        else:
            self.show_empty(
                "There is nothing to release yet", "Import or write items, and have them verified.", library
            )

    def _start_export(self) -> None:
        if self._preview:
            dialogs.export(self.session, self._preview, self._findings, self._against)

    def _choose_training_data(self) -> None:
        def take(path: Path) -> None:
            self._against.append(path)
            dialog.accept()

        def forget() -> None:
            self._against.clear()
            dialog.accept()

        about = "Test images are found in it even if resized, mirrored or cropped. None of it enters the project."
        ways = [
            button("A folder of images…", lambda: take(choose_folder(dialog, "Training images"))),
            button("A manifest or benchmark file…", lambda: take(choose_file(dialog, "A list of training images"))),
        ]
        ways += [button("Stop comparing", forget)] if self._against else []
        dialog = Dialog(self, "Compare with training data", Text(about, wrap=True), extra=ways, ems=44)
        if dialog.ask():
            self.refresh()
