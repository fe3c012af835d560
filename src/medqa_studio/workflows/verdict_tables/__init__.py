"""Verdicts that were not given in the window. They are always recorded as imported."""

from medqa_studio.workflows.verdict_tables.reviews import ImportedReviews
from medqa_studio.workflows.verdict_tables.rulings import ImportedRulings


class VerdictTables(ImportedReviews, ImportedRulings):
    """A script's verdict is taken as a table of one row."""
