"""A report's tables as LaTeX. They need booktabs and graphicx, and compile with pdfLaTeX as with XeLaTeX."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from itertools import groupby
from string import Template

from medqa_studio.bundled import resource_text
from medqa_studio.domain.report import Column, Report, ReportRow, ReportTable, Scope, Section
from medqa_studio.domain.report_figures import Cell, Measure
from medqa_studio.domain.text import shortened
from medqa_studio.formats.report.wide import turned

_ROWS_A_PAGE, _FLOATS_AT_ONCE = 22, 10
_LONGEST_CELL, _MOST_COLUMNS_IN_HALF_A_PAGE = 70, 4
_OPENING_QUOTE = re.compile(r'(?<![^ (])"(?=\S)')
_ESCAPES = {
    **{letter: f"\\{letter}" for letter in "#$%&_{}"},
    **{letter: f"{{{letter}}}" for letter in "[]*"},  # after \\ they would be read as its options
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", '"': "''", "`": r"\textasciigrave{}"},
    **{"–": "--{}", "—": "---{}", "‘": "{`}", "’": "'", "“": "``", "”": "''", "…": r"\dots{}", "›": r"\textgreater{}"},
    **{"−": "$-$", "≤": r"$\leq$", "≥": r"$\geq$", "×": r"$\times$", "±": r"$\pm$", "·": r"$\cdot$", "→": r"$\to$"},
    **{"°": r"$^\circ$", "µ": r"$\mu$", "ß": r"\ss{}", "ø": r"\o{}", "Ø": r"\O{}", "ł": r"\l{}", "Ł": r"\L{}"},
    **{"æ": r"\ae{}", "Æ": r"\AE{}", "œ": r"\oe{}", "Œ": r"\OE{}", "ı": r"\i{}", "λ": r"$\lambda$", "Δ": r"$\Delta$"},
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327", "`'^~=u.\"rHvc", strict=True)
)
_GREEK = frozenset("αβγδεζηθικμνξπρστυφχψω")  # those whose commands bear their Unicode names


def escaped(text: str) -> str:
    """Returns LaTeX that prints the text as it is."""
    letters = _OPENING_QUOTE.sub("“", unicodedata.normalize("NFC", " ".join(text.split())))
    return "".join(_escaped(letter, following) for letter, following in zip(letters, letters[1:] + " ", strict=False))


def as_latex(table: ReportTable, scope: Scope | None) -> bytes:
    """Returns the table as one float, or a long one as several. `scope` is named in its caption."""
    title = table.title if table.title.endswith("?") else f"{table.title}."
    caption = escaped(f"{title} {f'{scope.label}. ' if scope else ''}{table.about}")
    lines = [r"% Needs \usepackage{booktabs,graphicx}"]
    # In a paper of two columns, a starred table spans both. In any other, the star does nothing.
    kind = "table*" if len(table.filled_columns) > _MOST_COLUMNS_IN_HALF_A_PAGE else "table"
    for part, rows in enumerate(_pages(table), 1):
        lines += [rf"\begin{{{kind}}}[htbp]", r"\centering\small"]
        if part > 1:
            lines += [r"\addtocounter{table}{-1}", rf"\caption[]{{{escaped(title)} Continued.}}"]
        else:
            lines += [rf"\caption[{escaped(table.title)}]{{{caption}}}", rf"\label{{tab:{table.id}}}"]
        lines += [r"\medskip", r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"]
        lines += [*_tabular(table.filled_columns, rows), rf"\end{{{kind}}}"]
        lines += [r"\clearpage"] * (part % _FLOATS_AT_ONCE == 0)
    return "\n".join([*lines, ""]).encode()


def for_paper(section: Section) -> list[ReportTable]:
    """Returns the section's tables, each long one after its turned form."""
    return [each for table in section.tables for each in (turned(table), table) if each]


def as_document(report: Report) -> bytes:
    """Returns a document that holds the cautions, and inputs every table's file."""
    lines = []
    for section in report.sections:
        lines.append(rf"\section*{{{escaped(section.title)}}}")
        if section.cautions:
            lines += [r"\begin{itemize}", *(rf"\item {escaped(text)}" for text in section.cautions), r"\end{itemize}"]
        lines += [*(rf"\input{{{table.id}.tex}}" for table in for_paper(section)), r"\clearpage"]
    template = Template(resource_text("templates/report/report.tex"))
    return template.substitute(scope=escaped(report.scope.label), sections="\n".join(lines)).encode()


def _escaped(letter: str, following: str) -> str:
    if letter in _ESCAPES:
        return _ESCAPES[letter]
    if not letter.isprintable():
        return ""
    if letter.isascii():
        return letter + "{}" * (letter == following and letter in "-,'")  # or the two would become one sign
    base, *marks = list(unicodedata.normalize("NFD", letter))
    if base.isascii() and base.isalpha() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{base}}}"
    if letter in _GREEK:
        return f"$\\{unicodedata.name(letter).split()[-1].lower()}$"
    # pdfLaTeX would stop at a letter that it has no font for.
    return rf"\ifdefined\Umathchar {letter}\else{{[U+{ord(letter):04X}]}}\fi{{}}"


def _pages(table: ReportTable) -> list[list[ReportRow]]:
    """Divides the rows between groups, unless a group is itself longer than a page."""
    pages: list[list[ReportRow]] = []
    for group in _groups(table.filled_columns, table.rows):
        if pages and len(pages[-1]) + len(group) <= _ROWS_A_PAGE:
            pages[-1] += group
        else:
            pages += [group[start : start + _ROWS_A_PAGE] for start in range(0, len(group), _ROWS_A_PAGE)]
    return pages


def _groups(columns: Sequence[Column], rows: Sequence[ReportRow]) -> list[list[ReportRow]]:
    return [list(alike) for _, alike in groupby(rows, lambda row: row.cells[columns[0].key])]


def _tabular(columns: Sequence[Column], rows: Sequence[ReportRow]) -> Iterator[str]:
    yield rf"\begin{{tabular}}{{@{{}}{''.join(map(_alignment, columns))}@{{}}}}"
    yield r"\toprule"
    if any(column.group for column in columns):
        headings, rules, first = [], [], 1
        for group, members in groupby(columns, key=lambda column: column.group):
            span = len(list(members))
            headings.append(rf"\multicolumn{{{span}}}{{c}}{{{_heading(group, 'c')}}}")
            rules += [rf"\cmidrule(lr){{{first}-{first + span - 1}}}"] * bool(group)
            first += span
        yield rf"{' & '.join(headings)} \\ {' '.join(rules)}"
    yield " & ".join(_heading(column.label, _alignment(column)) for column in columns) + r" \\"
    yield r"\midrule"
    # Intervals go under their figures where they would make the table too wide to read.
    stacks = sum(bool(column.measure.margin(rows[0].cells[column.key])) for column in columns) + len(columns) / 2 > 5
    groups = _groups(columns, rows) if columns[0].measure is Measure.TEXT else [list(rows)]  # a tie is no group
    for place, alike in enumerate(groups):
        yield from [r"\addlinespace"] * (place > 0 and len(groups) < len(rows))
        for row in alike:
            cells = [_cell(column.measure, row.cells[column.key], stacks) for column in columns]
            if row is not alike[0] and columns[0].measure is Measure.TEXT:
                cells[0] = ""
            yield " & ".join(cells) + (r" \\[2pt]" if stacks else r" \\")
    yield r"\bottomrule"
    yield r"\end{tabular}}"


def _alignment(column: Column) -> str:
    return "l" if column.measure is Measure.TEXT else "r"


def _heading(label: str, alignment: str) -> str:
    return _stacked([escaped(line) for line in Column.in_two_lines(label)], "b", alignment)


def _cell(measure: Measure, cell: Cell, stacks: bool) -> str:
    parts = [escaped(shortened(measure.headline(cell), _LONGEST_CELL))]
    if margin := measure.margin(cell):
        parts.append(rf"{{\scriptsize {escaped(margin)}}}")
    return _stacked(parts, "t", "r") if stacks else " ".join(parts)


def _stacked(lines: Sequence[str], level: str, alignment: str) -> str:
    if len(lines) == 1:
        return lines[0]
    return rf"\begin{{tabular}}[{level}]{{@{{}}{alignment}@{{}}}}{lines[0]}\\[-2pt]{lines[1]}\end{{tabular}}"
