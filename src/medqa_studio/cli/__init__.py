"""The command line. Each module adds its commands to the parser, and imports what they need only when they run."""

import argparse
import io
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from medqa_studio.cli import window
from medqa_studio.domain.errors import StudioError

_NEGATIVE_PAIR = re.compile(r"-[\d.]+,")


class _ShowVersion(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: object, **__: object) -> None:
        from importlib.metadata import version

        print(f"MedQA Studio {version('medqa-studio')}")
        parser.exit()


def main(arguments: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows a pipe or a file would get the local code page.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    options = _parse(list(sys.argv[1:] if arguments is None else arguments))
    try:
        status = int(options.run(options) or 0)
        if sys.stdout:
            sys.stdout.flush()
        return status
    except StudioError as error:
        return _fail(str(error))
    except KeyboardInterrupt:
        return _fail("Stopped; what was not finished was not kept.")
    except BrokenPipeError:
        # The reader, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    except OSError as error:
        return _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except MemoryError:
        return _fail("There is not enough memory for this; nothing was changed.")


def _fail(message: str) -> int:
    print(" ".join(message.splitlines()), file=sys.stderr)
    return 1


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="medqa-studio",
        description="Author, verify and release test sets for medical vision-language models.",
        epilog="Without a command the window opens: medqa-studio [PROJECT] [--as NAME] [--workspace NAME]",
    )
    parser.add_argument("--version", action=_ShowVersion, nargs=0, help="show the version")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    window.add_to(commands)
    # The window opens sooner without the other commands' modules.
    if arguments and not arguments[0].lower().endswith(".medqa"):
        from medqa_studio.cli import (
            asking,
            checks,
            generating,
            images,
            items,
            packets,
            releases,
            reports,
            runs,
            scanning,
            study,
            suspects,
        )

        for group in (
            items,
            generating,
            images,
            asking,
            runs,
            suspects,
            reports,
            study,
            packets,
            scanning,
            checks,
            releases,
        ):
            group.add_to(commands)
    if not arguments or arguments[0] not in (*commands.choices, "-h", "--help", "--version"):
        if arguments and window.is_a_mistyped_command(arguments[0]):
            parser.error(f"{arguments[0]!r} is neither a command nor a project; --help lists the commands")
        arguments = [window.OPEN, *arguments]
    options = parser.parse_args(_with_negative_windows_joined(arguments))
    for paths in vars(options).values():
        if isinstance(paths, list) and all(isinstance(path, Path) for path in paths):
            paths[:] = [match for path in paths for match in _matches(path)]
    return options


def _matches(path: Path) -> list[Path]:
    """Windows' shells leave `*.png` to the program. A bracket is no wildcard there."""
    from glob import glob

    found = [] if os.path.lexists(path) else glob(str(path).replace("[", "[[]"))  # noqa: PTH207 (it may be absolute)
    return [Path(name) for name in sorted(found)] or [path]


def _with_negative_windows_joined(arguments: list[str]) -> list[str]:
    # argparse would take the value in `--window -600,1500` for a flag.
    joined: list[str] = []
    for argument in arguments:
        if joined[-1:] == ["--window"] and _NEGATIVE_PAIR.match(argument):
            joined[-1] += f"={argument}"
        else:
            joined.append(argument)
    return joined
