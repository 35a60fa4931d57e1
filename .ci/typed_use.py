"""A user's program, which is never run: `mypy --strict` checks it against the installed package.

That fails if mypy misses a mistake that is marked here.
"""

from typing import Any, Self, assert_type

import extractlab


class Bill:
    total: float

    @classmethod
    def model_json_schema(cls) -> dict[str, Any]:
        return {}

    @classmethod
    def model_validate_json(cls, text: str, /) -> Self:
        return cls()


def right_use() -> None:
    with extractlab.Extractor(schema=Bill, api_key="k", timeout=5) as extractor:
        assert_type(extractor.extract(["x"])[0].instance(), Bill)
        assert_type(extractor.verify("x", {}).instance(), Bill)
    assert_type(extractlab.extract(["x"], schema=Bill, out="o")[0].instance(), Bill)
    assert_type(extractlab.verify("x", {}, schema=Bill, locale="de").instance(), Bill)
    assert_type(extractlab.Verifier(schema=Bill).verify("x", {}).instance(), Bill)
    assert_type(extractlab.extract(["x"], task="tickets")[0].to_dict(), dict[str, Any])


def mistakes() -> None:
    extractlab.Extractor(schema=Bill, timout=5)  # type: ignore[call-overload]
    extractlab.Extractor(schema=Bill, timeout="5")  # type: ignore[call-overload]
    extractlab.Extractor(schema=Bill).extract(["x"], ot="o")  # type: ignore[call-arg]
    extractlab.Verifier(schema=Bill, exampels="e.csv")  # type: ignore[call-overload]
    extractlab.extract(["x"], schema=Bill, api_kee="k")  # type: ignore[call-overload]
    extractlab.extract(["x"], task="tickets", api_kee="k")  # type: ignore[call-overload]
    extractlab.verify("x", {}, schema=Bill, local="de")  # type: ignore[call-overload]
    extractlab.extrakt(["x"], schema=Bill)  # type: ignore[attr-defined]
    print(extractlab.extract(["x"], schema=Bill)[0].instance().totl)  # type: ignore[attr-defined]
