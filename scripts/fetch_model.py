#!/usr/bin/env python3
"""Fetch a model of configs/models.lock.json into models/, and check its sizes and hashes."""

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from src.engine.install import find_engine, quantiser_beside
from src.plumbing.console import note, say
from src.plumbing.errors import InputError, WorkError
from src.plumbing.system import prepare_process
from src.weights.lock import locked_models
from src.weights.store import obtain


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "model",
        nargs="?",
        default="qwen2.5-7b",
        help=f"one of {', '.join(locked_models())}, or NAME:QUANTISATION (default: r4's)",
    )
    parser.add_argument(
        "--unquantised", action="store_true", help="do not use llama-quantize, even if it is there"
    )
    prepare_process()
    args = parser.parse_args()
    engine = None if args.unquantised else find_engine()
    try:
        weights = obtain(args.model, quantiser_beside(engine) if engine else None)
    except (InputError, WorkError, OSError) as error:
        note(f"error: {error}")
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        note("Interrupted. The same command resumes the download.")
        return 130
    say(f"{weights.name} ({weights.quantisation}) is checked and ready: {weights.path}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
