"""Write docs/cli.md from the parser: `python3 -m scripts.cli_reference`."""

import argparse
from collections import Counter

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
    options = {
        name: [(_usage(a), _meaning(a)) for a in parser._actions if a.dest != "help"]
        for name, parser in commands.choices.items()
    }
    # Of an option's wordings, the commonest is listed once, if several commands have it.
    shared: dict[str, tuple[str, str]] = {}
    for option, count in Counter(each for own in options.values() for each in own).most_common():
        if count > 2 and option[0].startswith("--"):
            shared.setdefault(option[0].split()[0], option)
    sections = [_OPENING, "## Shared options\n", _table(sorted(shared.values()))]
    for name, taken in options.items():
        said = f"{COMMANDS[name][0].upper()}{COMMANDS[name][1:]}."
        names = [f"`{flag}`" for flag, option in sorted(shared.items()) if option in taken]
        if names:
            said += f" Shared options: {', '.join(names)}."
        sections.append(f"## {name}\n\n{said}\n")
        own = [option for option in taken if option not in shared.values()]
        if own:
            sections.append(_table(own))
    return "\n".join(sections)


def _table(options: list[tuple[str, str]]) -> str:
    rows = [f"| `{usage}` | {meaning} |".replace("NAME|", "NAME\\|") for usage, meaning in options]
    return "\n".join(["| Option | Meaning |", "|---|---|", *rows, ""])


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
