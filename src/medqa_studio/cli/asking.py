"""The `ask` command."""

from pathlib import Path

from medqa_studio.cli import common
from medqa_studio.cli.common import Commands, Options, add_command
from medqa_studio.domain.items import TEST
from medqa_studio.domain.reviews import Status
from medqa_studio.domain.runs import CONDITIONS, REAL


def add_to(commands: Commands) -> None:
    parser = add_command(commands, "ask", _ask, "ask a model what it has not yet answered")
    add = parser.add_argument
    add("--model", required=True, help="as the server names it")
    add("--base-url", metavar="URL", required=True, help="the server's OpenAI-compatible address")
    add("--split", metavar="NAME", default=TEST)
    add("--status", choices=[status.value for status in Status], help="by default, all but rejected items")
    add("--variants", action="store_true", help="also ask the kept variants")
    add("--repeats", metavar="T", type=int, default=1, help="answers to each question, for confidence")
    add("--condition", choices=CONDITIONS, default=REAL, help="what the model is shown")
    add("--limit", metavar="N", type=int, help="ask at most so many items now")
    add("--send-images", action="store_true", help="allow an address off this computer")
    add("--dry-run", action="store_true", help="only say what would be sent")
    add("--key-env", metavar="VARIABLE", help="the environment variable that holds this server's key")
    add("--prompts", metavar="FILE", type=Path, help="JSON with a prompt for closed, open or choice")
    add("--temperature", type=float, help="by default the server's")
    add("--max-tokens", metavar="N", type=int, help="by default the server's")
    add("--concurrency", metavar="N", type=int, default=4, help="requests at a time")
    add("--timeout", metavar="SECONDS", type=float, default=300, help="for one request")


def _ask(options: Options) -> None:
    what = common.flags(options, "split", "status", "variants", "repeats", "condition", "limit", "prompts")
    how = common.flags(
        options, "send_images", "dry_run", "key_env", "temperature", "max_tokens", "concurrency", "timeout"
    )
    with common.open_project(options) as project:
        project.ask(options.model, options.base_url, **what, **how)
