"""The way to every workflow, for one reader of one project."""

from typing import TYPE_CHECKING

from medqa_studio.store import Store
from medqa_studio.workflows.blinding import Blinding
from medqa_studio.workflows.history import History
from medqa_studio.workflows.library import Library
from medqa_studio.workflows.reviewing import Reviewing
from medqa_studio.workflows.study import Study

if TYPE_CHECKING:
    from medqa_studio.workflows.annotations import Annotations
    from medqa_studio.workflows.asking.sittings import Asking
    from medqa_studio.workflows.authoring import Authoring
    from medqa_studio.workflows.backups.rolling import Backups
    from medqa_studio.workflows.checks import Checking
    from medqa_studio.workflows.degrading import Degrading
    from medqa_studio.workflows.generating.items import Generating
    from medqa_studio.workflows.importing.labels import Labels
    from medqa_studio.workflows.importing.paths import Importing
    from medqa_studio.workflows.importing.segmentations import Segmentations
    from medqa_studio.workflows.overview import Overview
    from medqa_studio.workflows.packets.cutting import Packets
    from medqa_studio.workflows.packets.merging import Merging
    from medqa_studio.workflows.privacy import Privacy
    from medqa_studio.workflows.releasing import Releasing
    from medqa_studio.workflows.reporting import Reporting
    from medqa_studio.workflows.runs.adjudicating import Adjudicating
    from medqa_studio.workflows.runs.grading import Grading
    from medqa_studio.workflows.runs.importing import Runs
    from medqa_studio.workflows.runs.sampling import Sampling
    from medqa_studio.workflows.runs.suspects import Suspects
    from medqa_studio.workflows.scanning.scans import Scanning
    from medqa_studio.workflows.sources import Sources
    from medqa_studio.workflows.splitting import Splitting
    from medqa_studio.workflows.verdict_tables import VerdictTables


class Workflows:
    """Those that the first screen does not need are imported on first use, so that the window opens sooner."""

    def __init__(self, store: Store, reader: str) -> None:
        self._store = store
        self.reader = reader
        self.path = store.file.path
        self.older_copy = store.older_copy
        self.addressee = store.file.addressee or None  # for whom this file was cut, if it is a packet
        self.history = History(store, reader)
        self.study = Study(store, reader)
        self.library = Library(store, reader)
        self.reviewing = Reviewing(store, reader)
        self.blinding = Blinding(store, reader)

    @property
    def authoring(self) -> "Authoring":
        from medqa_studio.workflows.authoring import Authoring

        return Authoring(self._store, self.reader)

    @property
    def sources(self) -> "Sources":
        from medqa_studio.workflows.sources import Sources

        return Sources(self._store, self.reader)

    @property
    def backups(self) -> "Backups":
        from medqa_studio.workflows.backups.rolling import Backups

        return Backups(self._store, self.reader)

    @property
    def overview(self) -> "Overview":
        from medqa_studio.workflows.overview import Overview

        return Overview(self._store, self.reader)

    @property
    def importing(self) -> "Importing":
        from medqa_studio.workflows.importing.paths import Importing

        return Importing(self._store, self.reader)

    @property
    def annotations(self) -> "Annotations":
        from medqa_studio.workflows.annotations import Annotations

        return Annotations(self._store, self.reader)

    @property
    def labels(self) -> "Labels":
        from medqa_studio.workflows.importing.labels import Labels

        return Labels(self._store, self.reader)

    @property
    def segmentations(self) -> "Segmentations":
        from medqa_studio.workflows.importing.segmentations import Segmentations

        return Segmentations(self._store, self.reader)

    @property
    def generating(self) -> "Generating":
        from medqa_studio.workflows.generating.items import Generating

        return Generating(self._store, self.reader)

    @property
    def privacy(self) -> "Privacy":
        from medqa_studio.workflows.privacy import Privacy

        return Privacy(self._store, self.reader)

    @property
    def scanning(self) -> "Scanning":
        from medqa_studio.workflows.scanning.scans import Scanning

        return Scanning(self._store, self.reader)

    @property
    def degrading(self) -> "Degrading":
        from medqa_studio.workflows.degrading import Degrading

        return Degrading(self._store, self.reader)

    @property
    def verdict_tables(self) -> "VerdictTables":
        from medqa_studio.workflows.verdict_tables import VerdictTables

        return VerdictTables(self._store, self.reader)

    @property
    def runs(self) -> "Runs":
        from medqa_studio.workflows.runs.importing import Runs

        return Runs(self._store, self.reader)

    @property
    def asking(self) -> "Asking":
        from medqa_studio.workflows.asking.sittings import Asking

        return Asking(self._store, self.reader)

    @property
    def grading(self) -> "Grading":
        from medqa_studio.workflows.runs.grading import Grading

        return Grading(self._store, self.reader)

    @property
    def adjudicating(self) -> "Adjudicating":
        from medqa_studio.workflows.runs.adjudicating import Adjudicating

        return Adjudicating(self._store, self.reader)

    @property
    def sampling(self) -> "Sampling":
        from medqa_studio.workflows.runs.sampling import Sampling

        return Sampling(self._store, self.reader)

    @property
    def suspects(self) -> "Suspects":
        from medqa_studio.workflows.runs.suspects import Suspects

        return Suspects(self._store, self.reader)

    @property
    def reporting(self) -> "Reporting":
        from medqa_studio.workflows.reporting import Reporting

        return Reporting(self._store, self.reader)

    @property
    def checking(self) -> "Checking":
        from medqa_studio.workflows.checks import Checking

        return Checking(self._store, self.reader)

    @property
    def releasing(self) -> "Releasing":
        from medqa_studio.workflows.releasing import Releasing

        return Releasing(self._store, self.reader)

    @property
    def splitting(self) -> "Splitting":
        from medqa_studio.workflows.splitting import Splitting

        return Splitting(self._store, self.reader)

    @property
    def packets(self) -> "Packets":
        from medqa_studio.workflows.packets.cutting import Packets

        return Packets(self._store, self.reader)

    @property
    def merging(self) -> "Merging":
        from medqa_studio.workflows.packets.merging import Merging

        return Merging(self._store, self.reader)
