"""Finding llama-server, or installing conda-forge's pinned build into a folder of our own."""

import shutil
import subprocess
import sys
from pathlib import Path

from ..plumbing.console import note
from ..plumbing.errors import WorkError
from ..plumbing.files import holding
from ..plumbing.paths import PROGRAM, models_dir
from ..plumbing.system import WINDOWS

PINNED_BUILD = "9222"
_MAC = sys.platform == "darwin"
_INSTALLERS = ("micromamba", "mamba", "conda")


def find_engine() -> Path | None:
    """The llama-server on PATH, else the one installed here earlier."""
    on_path = shutil.which("llama-server")
    if on_path:
        return Path(on_path)
    return _installed() if (_home() / ".installed").exists() else None


def find_installer() -> str | None:
    return next(filter(None, map(shutil.which, _INSTALLERS)), None)


def quantiser_beside(engine: Path) -> Path | None:
    quantiser = engine.with_name(f"llama-quantize{engine.suffix}")
    return quantiser if quantiser.exists() else None


def ensure_engine() -> Path:
    engine, installer = find_engine(), find_installer()
    if engine:
        return engine
    if not installer:
        raise WorkError(
            f"llama-server is not installed. Install it, then run this again:\n"
            f"    {install_line()}\n"
            f"To see a recorded run with no model: {PROGRAM} run --recorded"
        )
    with holding(models_dir() / "engine.lock"):
        return find_engine() or _install(installer)


def install_line() -> str:
    """One command that gives this system an engine, or the means for us to install one."""
    if WINDOWS:
        return "winget install llama.cpp"
    if shutil.which("brew") or _MAC:
        return "brew install llama.cpp"
    if shutil.which("nix"):
        return "nix profile install nixpkgs#llama-cpp"
    if shutil.which("dnf"):
        return "sudo dnf install llama-cpp"
    if shutil.which("apt-cache") and _run("apt-cache", "pkgnames", "llama.cpp").stdout:
        return "sudo apt install llama.cpp"
    return '"${SHELL}" <(curl -L micro.mamba.pm/install.sh)   # micromamba, which installs the rest'


def _install(installer: str) -> Path:
    home = _home()
    note(f"Installing llama.cpp {PINNED_BUILD} from conda-forge into {home}")
    shutil.rmtree(home, ignore_errors=True)  # What an interrupted install left.
    has_gpu = _MAC or shutil.which("nvidia-smi")
    package = f"llama.cpp={PINNED_BUILD}" + ("" if has_gpu else "=cpu*")
    command = [installer, "create", "--yes", "--quiet", "--prefix", str(home)]
    command += ["--override-channels", "--channel", "conda-forge", package]
    done, engine = _run(*command), _installed()
    if done.returncode or not engine.exists():
        said = (done.stderr or done.stdout).strip()[-1500:]
        raise WorkError(f"{Path(installer).name} could not install {package}:\n{said}")
    (home / ".installed").touch()
    return engine


def _home() -> Path:
    return models_dir() / "engine"


def _installed() -> Path:
    return _home() / ("Library/bin/llama-server.exe" if WINDOWS else "bin/llama-server")


def _run(*command: str) -> "subprocess.CompletedProcess[str]":
    return subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )
