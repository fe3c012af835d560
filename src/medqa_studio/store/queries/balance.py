"""How a split's answers and categories are spread."""

from collections import Counter

from medqa_studio.domain.tags import Facet, Tag
from medqa_studio.domain.text import answer_key
from medqa_studio.store.file.connection import ProjectFile
from medqa_studio.store.queries.tag_column import parse_tags


def balance_of(file: ProjectFile, split: str) -> tuple[Counter[str], Counter[Tag]]:
    """Returns the counts of short answers, and of categories. Rejected items are left out."""
    sql = """
        SELECT iif(length(answer) < 8, answer, ''), tags, count(*) FROM item_index
        WHERE split = ? AND status != 'rejected' AND number BETWEEN ? AND ? GROUP BY 1, 2
    """
    answers, categories = Counter[str](), Counter[Tag]()
    for answer, tags, count in file.scan_items(sql, split):
        answers[answer_key(answer)] += count
        categories.update({tag: count for tag in parse_tags(tags) if tag.facet is Facet.CATEGORY})
    return answers, categories
