"""extractlab: a model's JSON can be valid and still wrong. Measure that, then catch it."""

from typing import TYPE_CHECKING

from .plumbing.errors import InputError, WorkError

__version__ = "0.1.0"
__all__ = ["Extractor", "InputError", "Result", "Verifier", "WorkError", "extract", "verify"]

if TYPE_CHECKING:
    from .api import Extractor, Result, Verifier, extract, verify


def __getattr__(name: str) -> object:
    # On first use, so that the command line does not pay for importing the API.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from . import api

    return getattr(api, name)
