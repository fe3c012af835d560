"""The share of generated items that readers rejected, which measures the errors of their sheet or segmentation."""

from collections import defaultdict
from collections.abc import Iterator

from medqa_studio.domain.generated import generated_counts
from medqa_studio.domain.report import Column, ReportRow, ReportTable
from medqa_studio.domain.report_figures import Measure
from medqa_studio.domain.reviews import Status
from medqa_studio.stats.accuracy import clustered_mean
from medqa_studio.store import Store
from medqa_studio.store.queries.annotations import generated_items
from medqa_studio.workflows.reporting.units import image_of

_TEMPLATE, _SUBJECT = Column("template", "Template"), Column("subject", "Finding or structure")
_FIGURES = (
    Column("items", "Generated", Measure.COUNT),
    Column("decided", "Decided", Measure.COUNT),
    Column("rejected", "Rejected", Measure.COUNT),
    Column("rejected_share", "Share rejected", Measure.RATE),
    Column("edited", "Edited", Measure.COUNT),
)
_ABOUT = (
    "Of the items that were verified or rejected as they were generated. The share estimates the error rate of the "
    "label sheet or segmentation on these items, but also holds rejections for a poor picture or wording."
)


def generated_tables(store: Store) -> Iterator[ReportTable]:
    items = list(store.items.load(sorted(generated_items(store.file))))
    groups = defaultdict(list)
    for item in items:
        if (made := item.generated) and not item.revision.author and item.status in (Status.VERIFIED, Status.REJECTED):
            for subject in (None, made.subject):
                groups[made.template, subject].append(item)
    by_template, by_subject = list[ReportRow](), list[ReportRow]()
    for counts in generated_counts(items) if groups else ():
        decided = groups[counts.template, counts.subject]
        rejected = [item.status is Status.REJECTED for item in decided]
        share = clustered_mean(list(map(float, rejected)), list(map(image_of, decided)))
        figures = counts.items, counts.decided, counts.rejected, share, counts.edited
        cells = {"template": counts.template, **{c.key: cell for c, cell in zip(_FIGURES, figures, strict=True)}}
        behind = [item.id for item in decided if item.status is Status.REJECTED]
        if counts.subject is None:
            by_template.append(ReportRow(cells, behind))
        elif counts.decided or counts.edited:
            by_subject.append(ReportRow({**cells, "subject": counts.subject}, behind))
    if by_template:
        yield ReportTable(
            "generated", "Generated items that were rejected", _ABOUT, (_TEMPLATE, *_FIGURES), by_template
        )
        title, about = "The same, by finding or structure", "Only those with a decided or edited item."
        yield ReportTable("generated-subjects", title, about, (_TEMPLATE, _SUBJECT, *_FIGURES), by_subject)
