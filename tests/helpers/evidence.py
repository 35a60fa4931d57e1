"""Small schemas and perfect readings, for the tests of src/evidence."""

from src.evidence import Reader, Support
from src.schema.fields import leaves
from src.tasks.task import Example, Task

NUMBER = {"type": ["number", "null"]}
INTEGER = {"type": ["integer", "null"]}
TEXT = {"type": ["string", "null"]}
DATE = TEXT | {"format": "date"}
FLAG = {"type": ["boolean", "null"]}


def one_of(*choices):
    return {"enum": [*choices, None]}


def rows_of(**properties):
    return {"type": "array", "items": {"type": "object", "properties": properties}}


def reader_of(properties, examples=(), **settings):
    schema = {"type": "object", "properties": properties}
    shown = tuple(Example(*each) for each in examples)
    return Reader(Task("test", schema, "", shown, **settings))


def sure(values):
    return dict.fromkeys(leaves(values), Support(True, 1.0))


def doubts(verification):
    return {path: check.reason for path, check in verification.fields.items() if not check.passed}


def with_model(reader, text, values):
    """The doubts that remain when both readings are certain."""
    return doubts(reader.verify(text, values, sure(values)))


def alone(reader, text, values):
    return doubts(reader.verify(text, values))
