"""Finding the project's images by what a user or a file calls them."""

from collections import defaultdict
from collections.abc import Iterable

from medqa_studio.domain.image_names import stem_of
from medqa_studio.domain.text import fold
from medqa_studio.store import Store
from medqa_studio.store.history.topics import Topic
from medqa_studio.store.queries import annotations


def images_by_label(store: Store) -> dict[str, list[str]]:
    """Returns the images under their folded labels, with and without the file's ending."""
    found = defaultdict(list)
    for image, label in annotations.image_labels(store.file).items():
        name = fold(label)
        for key in {name, stem_of(name)}:
            found[key].append(image)
    return dict(found)


def images_named(store: Store, name: str) -> list[str]:
    """Returns the image with this id, or else those with this label."""
    return [name] if store.decisions.value(Topic.IMAGE, name) else images_by_label(store).get(fold(name), [])


def images_by_md5(store: Store, images: Iterable[str]) -> dict[str, list[str]]:
    """Returns these images under the MD5s of the files that they came from."""
    found, sources = defaultdict(list), store.images.source_md5s()
    for image in images:
        for md5 in sources.get(image, ()):
            found[md5].append(image)
    return dict(found)
