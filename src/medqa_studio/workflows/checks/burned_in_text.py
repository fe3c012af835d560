"""Images that are likely to carry text and that nobody has masked or cleared, and those that were not scanned."""

from collections.abc import Iterator

from medqa_studio.domain.findings import Finding
from medqa_studio.domain.text import counted
from medqa_studio.workflows.blinding import images_of
from medqa_studio.workflows.checks.scope import Scope
from medqa_studio.workflows.scanning.coverage import unscanned_images


def check(scope: Scope) -> Iterator[Finding]:
    images = scope.store.images.load(images_of(scope.items))
    flagged = {image.id for image in images.values() if image.may_carry_text}
    if flagged:
        title = f"{counted(len(flagged), 'image')} may carry burned-in text"
        advice = "Mask the text, or mark each as clear."
        yield Finding("burned-in-text", True, f"{title}. {advice}", scope.items_on(flagged), title)
    if unscanned := unscanned_images(scope.store, scope.items):
        title = f"{counted(len(unscanned), 'image')} not scanned for burned-in text"
        advice = "Scan before the items are verified, as a mask voids their verdicts."
        yield Finding("unscanned-images", False, f"{title}. {advice}", scope.items_on(unscanned), title)
