"""What the state machines over copies of a study share."""

import shutil
import tempfile
from itertools import count
from pathlib import Path

from hypothesis.stateful import RuleBasedStateMachine

from medqa_studio import Project
from medqa_studio.project import workflows_of

from support.copies import state_of


class TwoCopies(RuleBasedStateMachine):
    """At the end both copies merge every file, in opposite orders, and must agree."""

    def __init__(self):
        super().__init__()
        self.folder, self.numbers = Path(tempfile.mkdtemp()), count()

    def start(self, first, as_file):
        self.copies = [as_file(first), as_file(Project(shutil.copy(first.path, self.new_path())))]
        self.files = list(self.copies)

    def new_path(self):
        return self.folder / f"{next(self.numbers)}.medqa"

    def teardown(self):
        try:
            one, other = (workflows_of(copy.project) for copy in self.copies)
            paths = [file.project.path for file in self.files]
            one.merging.merge(paths)
            other.merging.merge(paths[::-1])
            assert state_of(one) == state_of(other)
        finally:
            for file in self.files:
                file.project.close()
            shutil.rmtree(self.folder)
