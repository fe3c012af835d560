"""A name for the state that a project is in, which is quick to ask for at any size."""

from medqa_studio.store.file.connection import ProjectFile


def state_of(file: ProjectFile) -> str:
    """Changes with every action, grade and answer."""
    latest = "(SELECT id FROM actions ORDER BY number DESC LIMIT 1)"
    # `ask` adds answers without an action for each.
    rows = " + ".join(f"ifnull((SELECT max(rowid) FROM {table}), 0)" for table in ("grades", "predictions"))
    return str(file.value(f"SELECT ifnull({latest}, '') || '/' || ({rows})"))


def has_reached(file: ProjectFile, state: str) -> bool:
    """Whether the file has the latest action of that state."""
    action = state.partition("/")[0]
    return not action or bool(file.value("SELECT 1 FROM actions WHERE id = ?", action))
