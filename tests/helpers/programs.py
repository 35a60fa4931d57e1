"""Stand-in programs, written in Python, that start by their name on every system."""

import sys

from src.plumbing.system import WINDOWS


def program(folder, name, source):
    """`source` may use `args`, the words that it was given, and `here`, its own folder."""
    opening = "import os, pathlib, shutil, sys\n"
    opening += "args, here = sys.argv[1:], pathlib.Path(__file__).parent\n"
    if WINDOWS:
        (folder / f"{name}.script").write_text(opening + source, encoding="utf-8")
        path = folder / f"{name}.cmd"
        path.write_text(f'@"{sys.executable}" "%~dp0{name}.script" %*\n', encoding="oem")
    else:
        path = folder / name
        path.write_text(f"#!{sys.executable}\n{opening}{source}", encoding="utf-8")
        path.chmod(0o755)
    return path
