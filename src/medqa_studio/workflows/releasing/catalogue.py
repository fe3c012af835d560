"""The project's releases, and what the next one is called."""

from itertools import count

from medqa_studio.domain.errors import StudioError
from medqa_studio.domain.releases import Changes, Contents, Release, release_name
from medqa_studio.domain.text import fold
from medqa_studio.store import Store
from medqa_studio.store.queries.releases import recorded_releases


class Catalogue:
    """Undo takes a release off the list. Its files may be out, so it keeps its name and returns with its contents."""

    def __init__(self, store: Store) -> None:
        recorded = recorded_releases(store.file)
        self.standing = [release for release, stands in recorded if stands]
        self._ever = [release for release, _ in recorded]

    def holding(self, contents: Contents) -> Release | None:
        return next((release for release in self._ever if release.contents == contents), None)

    def changes(self, contents: Contents) -> Changes | None:
        """Returns the changes since the split's latest release."""
        earlier = [release for release in self.standing if release.contents.split == contents.split]
        return Changes.between(earlier[-1], contents) if earlier else None

    def before(self, release: Release) -> Release | None:
        """Returns the release that this one's changes are counted from."""
        return next((each for each in self._ever if release.changes and each.name == release.changes.since), None)

    def release_of(self, contents: Contents, typed_name: str = "") -> Release:
        name = release_name(typed_name)
        if same := self.holding(contents):
            if name and fold(name) != fold(same.name):
                raise StudioError(f"Not exported: this content is already release {same.name}. Leave out the name.")
            return same
        taken = {fold(release.name) for release in self._ever}
        if fold(name) in taken:
            raise StudioError(f"Not exported: release {name} has other content. Choose another name.")
        number = max((release.number for release in self._ever), default=0) + 1
        name = name or next(f"v{n}" for n in count(number) if f"v{n}" not in taken)
        return Release(name, number, contents, self.changes(contents))
