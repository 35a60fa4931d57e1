"""extractlab: a model's JSON can be valid and still wrong. Measure that, then catch it."""

import sys
from typing import TYPE_CHECKING

# This file must import on any Python 3, so that the command line can say which one it needs.
__version__ = "0.1.0"
__all__ = ["Extractor", "InputError", "Result", "Verifier", "WorkError", "extract", "verify"]

if TYPE_CHECKING:
    from .api import Extractor, Result, Verifier, extract, verify
    from .plumbing.errors import InputError, WorkError
else:  # Hidden from a type checker, which would let any misspelt name through.

    def __getattr__(name):
        # On first use, so that the command line does not pay for importing the API.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        if sys.version_info < (3, 11):  # noqa: UP036
            raise ImportError("extractlab needs Python 3.11 or later")
        from . import api

        return getattr(api, name)
