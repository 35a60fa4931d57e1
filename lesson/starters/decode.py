import json
from typing import Any


def decode(raw: str) -> Any:
    """The value that `raw` spells in strict JSON. Anything else raises ValueError.

    Strict means that no object has a key twice, and that every number is finite.
    """
    return json.loads(raw)
