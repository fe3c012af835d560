"""The study as a whole: its settings, undo, and the demo."""

from pathlib import Path

from medqa_studio.project.arguments import AnyPath, checked
from medqa_studio.project.base import OpenProject, public, workflows_of
from medqa_studio.project.results import Data, with_message
from medqa_studio.project.watching import progress


class StudyMethods(OpenProject):
    @public
    def config(self, /, **settings: bool | int | str) -> Data:
        """Changes any settings given, such as `readers=2, self_verify=True`, and returns them all."""
        study = workflows_of(self).study
        if settings:
            study.configure({key.replace("_", "-"): value for key, value in settings.items()})
        return study.settings().by_key()

    @public
    def undo(self) -> bool:
        """Takes back the reader's last action. False if there is none."""
        return workflows_of(self).history.undo() is not None

    @public
    def redo(self) -> bool:
        """Brings back what was last undone. False if there is nothing."""
        return workflows_of(self).history.redo() is not None

    @staticmethod
    @checked
    def demo(path: AnyPath | None = None) -> Data:
        """Builds the example project, offline, unless it is there already. Open its `path` as any other."""
        from medqa_studio.demo import default_demo_path, ensure_demo

        place = default_demo_path() if path is None else Path(path)
        is_new = ensure_demo(place, progress())
        words = f"{'Built the demo at' if is_new else 'The demo is already at'} {place}."
        return with_message({"path": str(place), "is_new": is_new}, words)
