"""Commands about models' answers."""

from argparse import BooleanOptionalAction
from pathlib import Path
from typing import Any

from medqa_studio.cli import common
from medqa_studio.cli.common import Commands, Options, add_command
from medqa_studio.domain.runs import CONDITIONS
from medqa_studio.domain.text import counted, shortened


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "import-run", _import_run, "bring in a model's answers from a log or a table")
    parser.add_argument("file", metavar="FILE", type=Path)
    common.add_encoding(parser)
    parser.add_argument("--model", metavar="NAME", default="", help="by default, what the file says")
    common.add_columns(parser)
    parser.add_argument("--condition", choices=CONDITIONS, default="", help="what the model saw; by default real")
    about = "add to the model's run; by default only if no item is answered a second time"
    parser.add_argument("--extend", action=BooleanOptionalAction, help=about)

    parser = add_command(commands, "answers", _answers, "list every answer, with its item and its verdict")
    parser.add_argument("--model", metavar="NAME", default="", help="only this model's")
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help="print JSON")
    output.add_argument("--csv", metavar="FILE", type=Path, help="write a table")

    parser = add_command(commands, "rename-run", _rename_run, "give a model's runs another name, or condition")
    parser.add_argument("model", metavar="MODEL", help='its name, "NAME (CONDITION)", or the id of one run')
    parser.add_argument("name", metavar="NEW_NAME", nargs="?", default="")
    parser.add_argument("--condition", choices=CONDITIONS, default="", help="what the model saw")

    parser = add_command(commands, "grade", _grade, "grade what is ungraded")
    parser.add_argument("--judge", metavar="MODEL", help="also send open answers to this model")
    parser.add_argument("--base-url", metavar="URL", help="the judge's OpenAI-compatible address")

    parser = add_command(commands, "disputes", _disputes, "list the open disputes")
    parser.add_argument("--sample", type=int, metavar="N", help="draw N more answers at random to rule, and list those")
    parser.add_argument("--seed", type=int, metavar="S", help="of the draw; by default the audit-seed setting")
    common.add_json(parser)

    parser = add_command(commands, "import-rulings", _import_rulings, "record a table of dispute, reader and verdict")
    parser.add_argument("file", metavar="FILE", type=Path)
    common.add_encoding(parser)


def _import_run(options: Options) -> None:
    wanted = common.flags(options, "model", "condition", "extend", "columns", "encoding")
    with common.open_project(options) as project:
        result = project.import_run(options.file, **wanted)
    common.print_message(result)


def _answers(options: Options) -> None:
    with common.open_project(options) as project:
        answers = project.answers(model=options.model, csv=options.csv)
    if options.csv:
        print(f"Wrote {counted(len(answers), 'answer')} to {options.csv}.")
    else:
        common.print_rows(options, answers, _answer_cells)


def _answer_cells(answer: dict[str, Any]) -> list[str]:
    texts = (shortened(answer[key], 50) for key in ("model", "condition", "question", "reference", "prediction"))
    return [*texts, answer["verdict"] or "not scored"]


def _rename_run(options: Options) -> None:
    if not (options.name.strip() or options.condition):
        options.usage_error("give NEW_NAME or --condition")
    with common.open_project(options) as project:
        result = project.rename_run(options.model, options.name, condition=options.condition)
    common.print_message(result)


def _grade(options: Options) -> None:
    if (options.judge is None) != (options.base_url is None):
        options.usage_error("--judge and --base-url go together")
    with common.open_project(options, hear=common.warn) as project:
        result = project.grade(judge=options.judge, base_url=options.base_url)
    common.print_message(result)


def _disputes(options: Options) -> None:
    if options.sample is None and options.seed is not None:
        options.usage_error("--seed goes with --sample")
    with common.open_project(options) as project:
        disputes = project.disputes(sample=options.sample, seed=options.seed)
    if len(disputes) < (options.sample or 0):
        common.warn(f"Drew all that was left: {counted(len(disputes), 'answer')}.")
    common.print_rows(options, disputes, _dispute_cells)


def _dispute_cells(dispute: dict[str, Any]) -> list[str]:
    texts = (shortened(dispute[key], 50) for key in ("question", "reference", "prediction"))
    return [dispute["id"], *texts, ",".join(dispute["reasons"])]


def _import_rulings(options: Options) -> None:
    with common.open_project(options) as project:
        result = project.import_rulings(options.file, encoding=options.encoding)
    common.print_message(result)
