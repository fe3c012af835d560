"""Taking a study's next step."""

from medqa_studio.domain.stages import Stage, Step
from medqa_studio.gui.session import Session

_WORKSPACES = {
    Stage.WRITE: "author",
    Stage.VERIFY: "verify",
    Stage.RULE: "adjudicate",
    Stage.SPLIT: "release",
    Stage.EXPORT: "release",
    Stage.REPORT: "report",
}
_ACTIONS = {
    Stage.IMPORT: "import.folder",
    Stage.GENERATE: "study.generate",
    Stage.LABEL: "import.labels",
    Stage.SEND: "study.packet",
    Stage.MERGE: "study.merge",
    Stage.ASK: "study.ask",
    Stage.IMPORT_RUN: "import.run",
}


def take_step(session: Session, step: Step) -> None:
    from medqa_studio.gui.clearing.starting import clear_flagged, scan_and_clear

    match step.stage:
        case Stage.SCAN:
            scan_and_clear(session)
        case Stage.CLEAR:
            clear_flagged(session)
        case Stage.ANSWER:
            session.edit_item(step.item, "library")
        case Stage.SETTLE:
            session.break_ties()
        case Stage.JUDGE:
            session.workspace_wanted.emit("degrade", lambda degrade: degrade.review())
        case stage if stage in _WORKSPACES:
            session.go(_WORKSPACES[stage])
        case stage:
            session.trigger(_ACTIONS[stage])
