"""Write docs/cli.md from the parser: `python3 -m scripts.cli_reference`."""

import argparse

from src.cli import COMMANDS, build_parser
from src.plumbing.paths import ROOT

PAGE = ROOT / "docs" / "cli.md"
_OPENING = """\
# Command reference

<!-- Generated from the parser by `python3 -m scripts.cli_reference`. -->

Run `python3 -m src.cli COMMAND` in a checkout, or `extractlab COMMAND` once installed.
Exit status: 0 done, whatever the model scored; 1 a check failed or the work could not be done;
2 a wrong call or unusable input; 130 interrupted.

| Variable | Meaning |
|---|---|
| `EXTRACTLAB_ENDPOINT` | Default for `--endpoint` |
| `EXTRACTLAB_API_KEY` | Key sent to that server |
| `EXTRACTLAB_MODELS` | Folder for models and a self-installed engine |
| `HF_ENDPOINT` | Mirror to download models from |
"""


def reference() -> str:
    (commands,) = (a for a in build_parser(list(COMMANDS))._actions if a.dest == "command")
    assert isinstance(commands.choices, dict)
    sections = [_OPENING]
    for name, parser in commands.choices.items():
        rows = [
            f"| `{_usage(action)}` | {_meaning(action)} |".replace("NAME|", "NAME\\|")
            for action in parser._actions
            if action.dest != "help"
        ]
        summary = COMMANDS[name][0].upper() + COMMANDS[name][1:]
        sections.append("\n".join([f"## {name}\n\n{summary}.\n", "| | |", "|---|---|", *rows, ""]))
    return "\n".join(sections)


def _usage(action: argparse.Action) -> str:
    value = action.metavar or (",".join(action.choices) if action.choices else action.dest.upper())
    shown = f"[{value}]" if action.nargs == "?" else str(value)
    if action.nargs == 0:
        shown = ""
    return " ".join([*action.option_strings[-1:], shown]).strip()


def _meaning(action: argparse.Action) -> str:
    return (action.help or "") % vars(action)


if __name__ == "__main__":
    PAGE.write_text(reference(), encoding="utf-8", newline="")
