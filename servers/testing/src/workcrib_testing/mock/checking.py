"""Checks a JSON Schema, and says whether the rows that are made for it need checking."""

from typing import Any

from jsonschema import Draft202012Validator, exceptions, validators
from referencing import Registry

from workcrib_core.errors import UserError, shortened
from workcrib_testing.mock.merging import Schema

_BOUNDS = ("minimum", "maximum")
# Keywords that a value meets by the way it is built, and those that ask nothing of it.
_MET = {"type", "properties", "required", "additionalProperties", "items", "format", "enum"}
_MET |= {*_BOUNDS, "minLength", "maxLength", "minItems", "maxItems"}
_MET |= {"$schema", "$comment", "title", "description", "default"}


def unresolved(reference: str) -> UserError:
    return UserError(
        f"jsonSchema refers to {shortened(reference)}, which is not in it. "
        "Nothing is fetched: put that schema under $defs."
    )


def validator_of(schema: Schema) -> Any:
    kind: Any = Draft202012Validator
    if isinstance(schema.get("$schema"), str):
        kind = validators.validator_for(schema, default=kind)
    else:
        # Older drafts write tuples and exclusive bounds in other ways.
        drafts = [kind, validators.Draft7Validator, validators.Draft4Validator]
        kind = next((each for each in drafts if each(each.META_SCHEMA).is_valid(schema)), kind)
    try:
        kind.check_schema(schema)
    except exceptions.SchemaError as error:
        raise UserError(
            f"jsonSchema is not valid at {error.json_path}: {shortened(error.message, 200)}."
        ) from None
    if schema and not schema.keys() & {*kind.VALIDATORS, "$schema", "description", "title"}:
        raise UserError(
            'jsonSchema has no JSON Schema keyword. Write it as {"type": "object", '
            '"properties": {"name": {"type": "string"}}}.'
        )
    # An empty registry fetches nothing.
    return kind(schema, registry=Registry(), format_checker=kind.FORMAT_CHECKER)


def is_met_as_built(schema: Any, validator: Any) -> bool:
    """Validating a row takes longer than making it, and most schemas leave nothing to chance."""
    if not isinstance(schema, dict):
        return schema is True
    rest = schema.get("additionalProperties") or True
    parts = [*schema.get("properties", {}).values(), schema.get("items", True), rest]
    return (
        schema.keys() <= _MET
        and ("format" not in schema or schema.keys().isdisjoint({"minLength", "maxLength"}))
        and all(abs(schema.get(bound, 0)) < 2**40 for bound in _BOUNDS)  # beyond, floats round
        and all(is_met_as_built(part, validator) for part in parts)
        and all(map(validator.evolve(schema=schema).is_valid, schema.get("enum", ())))
    )
