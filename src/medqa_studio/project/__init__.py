"""The one entry to a project, for the window, the commands and scripts. It is synchronous and knows no Qt.

Each command is a method, and each flag a keyword. A method imports what it needs when it runs, as the window opens
through this package too.
"""

from medqa_studio.project.base import workflows_of
from medqa_studio.project.copies import CopyMethods
from medqa_studio.project.images import ImageMethods
from medqa_studio.project.items import ItemMethods
from medqa_studio.project.releases import ReleaseMethods
from medqa_studio.project.runs import RunMethods
from medqa_studio.project.study import StudyMethods

__all__ = ["Project", "workflows_of"]


class Project(ImageMethods, ItemMethods, RunMethods, ReleaseMethods, CopyMethods, StudyMethods):
    """An open `.medqa` file. Every change is committed at once, in the name of `reader`.

    The methods are public and keep working in later releases. Failures that a user can mend raise StudioError.
    """
