"""Flat XML: each child of the root is a record, and its children and attributes are the cells."""

import re

from defusedxml import DefusedXmlException, ElementTree

from medqa_studio.domain.errors import InputError
from medqa_studio.formats.tables.keyed import PlacedRecords, keyed_table
from medqa_studio.formats.tables.table import Table
from medqa_studio.formats.tables.text import TextFile

_START = re.compile(r"<(\?xml|!--|!DOCTYPE|[\w:.-]+[^<>]*>\s*<)", re.IGNORECASE)


def starts_like_xml(start: str) -> bool:
    return bool(_START.match(start))


def read_xml_rows(text: TextFile, *, glance: bool) -> Table:
    def records() -> PlacedRecords:
        depth = count = 0
        with text.open() as file:
            try:
                for event, element in ElementTree.iterparse(file, ("start", "end")):
                    depth += 1 if event == "start" else -1
                    if event == "end" and depth == 1:
                        count += 1
                        cells = {cell.tag.rpartition("}")[2]: "".join(cell.itertext()) for cell in element}
                        if len(cells) < len(element):
                            raise InputError(text.path, "has the same field twice", f"row {count}")
                        yield f"row {count}", {**element.attrib, **cells}
                        element.clear()
            except DefusedXmlException as error:
                raise InputError(text.path, "defines XML entities, which are not read") from error
            except ElementTree.ParseError as error:
                raise InputError(text.path, f"is not a table in XML: {error}") from error

    return keyed_table(text, records, glance=glance)
