import json
import math
from typing import Any


def no_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a key appears twice")
    return dict(pairs)


def finite(spelling: str) -> float:
    if not math.isfinite(float(spelling)):
        raise ValueError(f"{spelling} is not finite")
    return float(spelling)


def decode(raw: str) -> Any:
    """The value that `raw` spells in strict JSON. Anything else raises ValueError."""
    return json.loads(
        raw, object_pairs_hook=no_duplicates, parse_constant=finite, parse_float=finite
    )
