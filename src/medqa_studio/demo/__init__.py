"""The demo project, built offline from `resources/demo.json` and the pictures that pydicom and nibabel ship."""

from collections.abc import Mapping
from contextlib import closing
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from medqa_studio.bundled import resource_json
from medqa_studio.demo.annotations import add_annotations
from medqa_studio.demo.answers import add_runs, rule_a_sample
from medqa_studio.demo.items import add_example
from medqa_studio.domain.errors import InputError, StudioError
from medqa_studio.domain.images import Modality
from medqa_studio.domain.progress import Progress, silent
from medqa_studio.folders import data_folder
from medqa_studio.formats.saving import whole_file
from medqa_studio.store import Store
from medqa_studio.store.file.connection import ProjectFile
from medqa_studio.workflows.all_workflows import Workflows
from medqa_studio.workflows.generating.planning import Wanted

DEMO_READER = "Demo visitor"
_AUTHOR = "Example author (a model)"
_READERS = ("Example reader A", "Example reader B")


def default_demo_path() -> Path:
    return data_folder() / "Example study.medqa"


def ensure_demo(path: Path, progress: Progress = silent) -> bool:
    """Returns whether it had to be built. A demo that is there already keeps what was done in it."""
    if path.exists():
        with closing(Store(path)) as store:
            if _AUTHOR not in Workflows(store, DEMO_READER).study.readers():
                raise InputError(path, "a project that is not the demo has this name")
        return False
    with whole_file(path) as unfinished:
        ProjectFile.create(unfinished)
        with closing(Store(unfinished)) as store:
            _build(store, resource_json("demo.json"), progress)
    return True


def shipped_file(name: str) -> Path:
    package, _, inside = name.partition("/")
    spec = find_spec(package)
    if spec is None or spec.origin is None:
        raise StudioError(f"The demo takes a picture from {package}, which is not installed.")
    return Path(spec.origin).parent / inside


def _build(store: Store, plan: Mapping[str, Any], progress: Progress) -> None:
    author, readers = Workflows(store, _AUTHOR), [Workflows(store, name) for name in _READERS]
    author.study.set_guidelines("\n".join(plan["guidelines"]))
    images, examples = {}, []
    for count, (name, entry) in enumerate(plan["images"].items()):
        progress("Reading the pictures", count, len(plan["images"]))
        images[name] = _add_image(author, entry)
    for count, entry in enumerate(plan["items"]):
        progress("Writing the examples", count, len(plan["items"]))
        examples.append(add_example(author, readers, entry, images))
    progress("Generating questions", 0, 0)
    add_annotations(author, images)
    author.generating.generate(Wanted(tuple(plan["templates"])))
    progress("Grading the example runs", 0, 0)
    add_runs(author, examples, plan["models"])
    rule_a_sample(readers[1], examples, plan["sample"])


def _add_image(workflows: Workflows, entry: Mapping[str, Any]) -> str:
    workflows.importing.import_paths([shipped_file(entry["file"])])
    image_id = workflows.library.image_ids()[-1]
    workflows.library.set_modality([image_id], Modality(entry["modality"]))
    if entry["clear"]:
        workflows.privacy.clear([image_id])
    return image_id
