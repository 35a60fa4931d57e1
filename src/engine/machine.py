"""The machine that a run is on: what to record about it, and how many threads it can spare."""

import os
import platform
import re
import sysconfig
import time
from pathlib import Path
from typing import Any

from ..plumbing import system

# Generation is bound by memory, so threads past this only wait for each other.
_MOST_THREADS = 8
_SIBLINGS = "/sys/devices/system/cpu/cpu0/topology/thread_siblings_list"


def describe() -> dict[str, Any]:
    if system.WINDOWS:  # There `platform` asks WMI, which can be slow and crashes under Wine.
        name, cpu = sysconfig.get_platform(), os.environ.get("PROCESSOR_IDENTIFIER")
    else:
        name = f"{platform.system()} {platform.machine()}"
        cpu = _cpu_name() or platform.processor() or None
    return {
        "system": name,
        "cpu": cpu,
        "cores": os.cpu_count(),
        "python": platform.python_version(),
    }


def _cpu_name() -> str | None:
    found = re.search(r"^model name\s*: (.*)$", _system_file("/proc/cpuinfo"), re.MULTILINE)
    return found[1] if found else None


def spare_threads() -> int:
    """One thread for each idle core. With more, they spin while waiting for one that has none."""
    logical = os.cpu_count() or 1
    limits = [_MOST_THREADS, system.usable_cores(), round(logical * _idle_share())]
    # Two logical cores may be one real one. Windows does not say, and on a laptop most are.
    if system.WINDOWS or re.search("[,-]", _system_file(_SIBLINGS)):
        limits.append(logical // 2)
    quota = re.fullmatch(r"(\d+) (\d+)\n", _system_file("/sys/fs/cgroup/cpu.max"))
    if quota:
        limits.append(int(quota[1]) // int(quota[2]))
    return max(1, min(limits))


def _idle_share() -> float:
    before = _ticks()
    if not before:
        return max(0.0, 1 - system.busy_cores() / (os.cpu_count() or 1))
    time.sleep(0.3)
    spent = [now - then for now, then in zip(_ticks(), before, strict=True)]
    idle, waiting_for_disk = spent[3:5]
    return (idle + waiting_for_disk) / sum(spent) if sum(spent) else 1.0


def _ticks() -> list[int]:
    return [int(count) for count in _system_file("/proc/stat").split()[1:8]]


def _system_file(name: str) -> str:
    path = Path(name)
    return path.read_text(encoding="utf-8") if not system.WINDOWS and path.exists() else ""
