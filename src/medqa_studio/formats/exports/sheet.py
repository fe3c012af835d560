"""CSV, for spreadsheets."""

from itertools import chain
from pathlib import Path

from medqa_studio.formats.exports.dataset import IMAGES, Dataset, as_cells, one_or_list, option_letters
from medqa_studio.formats.spreadsheets import write_csv

USAGE = """The table is UTF-8. `image` is a picture's path, or a JSON list of several, and `answer` is text, also for a
choice. A cell that a spreadsheet would calculate starts with an added apostrophe. To keep answers such as "None" and
"1.0" as they are, read every column as text:

```python
pandas.read_csv(path, dtype=str, keep_default_na=False)
```"""


def write(folder: Path, dataset: Dataset) -> list[str]:
    dataset.pictures.rename(folder / IMAGES)
    letters, table = option_letters(dataset.rows), f"{dataset.stem}.csv"
    rows = (
        [one_or_list([f"{IMAGES}/{name}" for name in row.pictures]), *as_cells(row, letters).values()]
        for row in dataset.reporting(dataset.rows)
    )
    with (folder / table).open("wb") as file:
        write_csv(file, chain([["image", *as_cells(dataset.rows[0], letters)]], rows))
    return [table]
