"""Marks as numbers: reading one that was typed, and spelling one."""

import re

from ...plumbing.errors import InputError


def read_points(typed: str, most: float, where: str) -> float:
    if re.fullmatch(r"[0-9]{1,6}([.,][0-9]{1,3})?|[.,][0-9]{1,2}", typed):
        points = float(typed.replace(",", "."))
        if points <= tidy(most):
            return tidy(points)
    raise InputError(f"{where}: the mark {typed[:20]!r} is not a number from 0 to {tidy(most)}")


def tidy(points: float) -> float:
    """2 rather than 2.0, and no binary dust after a sum."""
    points = round(points, 3)
    return int(points) if points == int(points) else points
