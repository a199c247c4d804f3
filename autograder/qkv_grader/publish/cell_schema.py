"""nbgrader checks a cell against its schema, and each time first checks the schema itself."""

from types import SimpleNamespace
from typing import Any

from jsonschema.exceptions import best_match
from jsonschema.validators import validator_for
from nbgrader.nbgraderformat import common


def trust_the_schema() -> None:
    """That is nine tenths of the work. Every cell is still checked, with the same errors."""
    common.jsonschema = SimpleNamespace(validate=_validate)


def _validate(instance: Any, schema: Any) -> None:
    if error := best_match(validator_for(schema)(schema).iter_errors(instance)):
        raise error
