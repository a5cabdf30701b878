"""Rows for a JSON Schema. Each is built to fit, and kept only if a validator agrees."""

import json
import math
import re
from collections import Counter
from contextlib import suppress
from fractions import Fraction
from typing import Any
from urllib.parse import unquote

from referencing.exceptions import Unresolvable

from workcrib_core.errors import UserError
from workcrib_testing import patterns
from workcrib_testing.mock.checking import is_met_as_built, unresolved, validator_of
from workcrib_testing.mock.merging import (
    ImpossibleError,
    Schema,
    both,
    common_multiple,
    exact,
    merged,
    types_of,
)
from workcrib_testing.mock.values import SHAPED, Values, generator_for, of_format, spans

ATTEMPTS = 300
MAX_DEPTH = 40
MAX_SIZE = 100_000  # of one string, array or object
# From this depth on only what is required is made, so that a recursive schema ends.
_FULL_DEPTH = 4
_ALWAYS_CHECKED = 100  # rows
_UNFLAT = {"allOf", "$ref", "anyOf", "oneOf", "if", "exclusiveMinimum", "exclusiveMaximum"}
_DOUBTFUL = {"oneOf", "not", "if", "pattern", "multipleOf", "allOf", "$ref"}
_STEPS = [Fraction(1, 10**digits) for digits in (2, 4, 8, 16)]
_IMPLIED = {
    "object": ("properties", "required", "additionalProperties", "patternProperties"),
    "array": ("items", "prefixItems", "minItems", "maxItems", "contains"),
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    "string": ("pattern", "format", "minLength", "maxLength"),
}
_TYPES = ["string", "integer", "number", "boolean", "null", "array", "object"]


def rows(schema: Schema, count: int, values: Values) -> list[Any]:
    maker = _Maker(schema, values)
    try:
        return [maker.row(number) for number in range(1, count + 1)]
    except Unresolvable as error:
        raise unresolved(error.ref) from None
    except RecursionError:
        raise UserError("jsonSchema refers to itself without end. Give it a way out.") from None


class _Maker:
    def __init__(self, root: Schema, values: Values) -> None:
        self.root = root
        self.validator = validator_of(root)
        self.is_sure = is_met_as_built(root, self.validator)
        self.values = values
        self.chance = values.chance
        self.number = 0
        self.attempt = 0

    def row(self, number: int) -> Any:
        self.number = number
        reasons: Counter[str] = Counter()
        # A schema that gave one row can give more, however seldom.
        for self.attempt in range(ATTEMPTS if number == 1 else ATTEMPTS * 30):
            try:
                row = self.value(self.root, "", 0)
            except ImpossibleError as error:
                reasons[str(error)] += 1
                continue
            if self.is_sure and number > _ALWAYS_CHECKED and not self.attempt:
                return row
            if (fault := next(self.validator.iter_errors(row), None)) is None:
                return row
            self.is_sure = False
            reasons[f"{fault.json_path} breaks its `{fault.validator or 'false'}`"] += 1
        raise UserError(
            f"Found no value that fits jsonSchema: {reasons.most_common(1)[0][0]}. "
            "Loosen that part, or give it `examples`."
        )

    def fits(self, schema: Any, value: Any) -> bool:
        return bool(self.validator.evolve(schema=schema).is_valid(value))

    def value(self, schema: Any, field: str, depth: int) -> Any:
        """Tried again here where that is likely to help, which spares the rest of the row."""
        if depth > MAX_DEPTH:
            raise ImpossibleError(f"it nests over {MAX_DEPTH} levels deep")
        if not (depth and isinstance(schema, dict)) or _DOUBTFUL.isdisjoint(schema):
            return self.plain(self.flat(schema, field), field, depth)
        for _ in range(20):
            value = self.plain(self.flat(schema, field), field, depth)
            if self.fits(schema, value):
                return value
        raise ImpossibleError(f"nothing that was tried fits {field or 'an item'}")

    def flat(self, schema: Any, field: str) -> Schema:
        """The schema with its references followed, and one way chosen where it has several."""
        if schema is False:
            raise ImpossibleError(f"{field or 'a part'} allows nothing")
        if isinstance(schema, dict) and _UNFLAT.isdisjoint(schema):
            return schema
        own: Schema = {} if schema is True else dict(schema)
        parts = list(own.pop("allOf", ()))
        if "$ref" in own:
            parts.append(self.target(own.pop("$ref")))
        parts += [self.chance.choice(own.pop(key)) for key in ("anyOf", "oneOf") if key in own]
        if "if" in own:
            condition, then, otherwise = (own.pop(key, True) for key in ("if", "then", "else"))
            parts += self.chance.choice([[condition, then], [otherwise]])
        for side, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
            if isinstance(own.get(side), bool) and own.pop(side):
                own[side] = own.pop(bound)
        for part in parts:
            own = merged(own, self.flat(part, field))
        return own

    def target(self, reference: str) -> Any:
        if reference == "#" or reference.startswith("#/"):
            with suppress(LookupError, ValueError, TypeError):
                node: Any = self.root
                for step in unquote(reference).split("/")[1:]:
                    key = step.replace("~1", "/").replace("~0", "~")
                    node = node[int(key) if isinstance(node, list) else key]
                if isinstance(node, dict | bool):
                    return node
        for node in (self.root.get("$defs", {}) | self.root.get("definitions", {})).values():
            if (
                node is not True
                and node
                and reference in (node.get("$id"), f"#{node.get('$anchor')}")
            ):
                return node
        raise unresolved(reference)

    def plain(self, schema: Schema, field: str, depth: int) -> Any:
        if "const" in schema:
            return schema["const"]
        if [] in (schema.get("enum"), schema.get("type")):
            raise ImpossibleError(f"the types or values of {field or 'the row'} exclude each other")
        if "enum" in schema:
            allowed = schema["enum"]
            if self.attempt:
                own = {key: each for key, each in schema.items() if key != "enum"}
                allowed = [each for each in allowed if self.fits(own, each)] or allowed
            return self.chance.choice(allowed)
        if self.attempt > 20 and schema.get("examples") and self.chance.random() < 0.7:
            return self.chance.choice(schema["examples"])
        kinds = types_of(schema)
        if not kinds:
            kinds = [kind for kind, keys in _IMPLIED.items() if not schema.keys().isdisjoint(keys)]
            if not kinds or (self.attempt > 20 and self.chance.random() < 0.3):
                kinds = _TYPES if self.attempt or "not" in schema else ["string"]
        if len(kinds) > 1:
            kinds = self.chance.choices(kinds, [1 if kind == "null" else 5 for kind in kinds])
        match kinds[0]:
            case "object":
                return self.object(schema, field, depth)
            case "array":
                return self.array(schema, field, depth)
            case "string":
                return self.string(schema, field)
            case "integer" | "number" as kind:
                return self.numeric(schema, field, depth, whole=kind == "integer")
            case "boolean":
                return self.chance.random() < 0.5
        return None

    def sizes(self, schema: Schema, unit: str, field: str) -> tuple[int, int]:
        least, most = int(schema.get(f"min{unit}", 0)), int(schema.get(f"max{unit}", MAX_SIZE))
        if least > MAX_SIZE:
            raise UserError(f"min{unit} is {least:,}, and the limit is {MAX_SIZE:,}.")
        if least > most:
            raise ImpossibleError(f"min{unit} of {field or 'the row'} is above its max{unit}")
        return least, most

    def string(self, schema: Schema, field: str) -> str:
        least, most = self.sizes(schema, "Length", field)
        format = schema.get("format", "")
        generator = generator_for(field, format)
        if of_format(format) not in SHAPED or "pattern" in schema:
            text = self.values.text(generator, least, most)
        elif not (text := self.values.whole(generator, least, most) or ""):
            raise ImpossibleError(f"no {format} has the length that {field or 'the row'} allows")
        if pattern := schema.get("pattern"):
            for tries in range(30):
                if re.search(pattern, text) and least <= len(text) <= most:
                    break
                spread = self.chance.choice([1, 6, least + 3])
                text = patterns.sample(pattern, self.chance, spread=spread)
                if tries > 10:  # a pattern need not match the whole text
                    text = self.chance.choice([str.ljust, str.rjust])(text, least, "x")
        return text

    def numeric(self, schema: Schema, field: str, depth: int, *, whole: bool) -> int | float:
        steps = [Fraction(1)] if whole else _STEPS
        if "multipleOf" in schema:
            step = exact(schema["multipleOf"])
            steps = [common_multiple(step, Fraction(1)) if whole else step]
        for step in steps:
            first, last = (_bound(schema, step, side) for side in (1, -1))
            if first is None or last is None or first <= last:
                break
        else:
            raise ImpossibleError(f"no number lies within the bounds of {field or 'the row'}")
        if whole and depth == 1 and field.lower() == "id" and not self.attempt:
            count = max(first or 1, 1) + self.number - 1
            if last is None or count <= last:
                return int(step * count)
        number = self.values.multiple(field, step, first, last, room=self.attempt * 50)
        return int(number) if step.denominator == 1 else float(number)

    def array(self, schema: Schema, field: str, depth: int) -> list[Any]:
        least, most = self.sizes(schema, "Items", field)
        head, rest = schema.get("prefixItems", []), schema.get("items", True)
        if isinstance(rest, list):
            head, rest = rest, schema.get("additionalItems", True)
        wanted = int(schema.get("minContains", 1)) if "contains" in schema else 0
        size = len(head) + wanted
        if not size and depth < _FULL_DEPTH:
            size = self.chance.randint(1, 3)
        if self.attempt:
            size = self.chance.randint(wanted, size)
        size = min(max(size, least), most)
        items: dict[object, Any] = {}
        for place in range(size):
            item = head[place] if place < len(head) else rest
            if place >= size - wanted:
                item = both(item, schema["contains"])
            for _ in range(50 + 10 * place):
                value = self.value(item, field.removesuffix("s"), depth + 1)
                key = json.dumps(value, sort_keys=True) if schema.get("uniqueItems") else place
                if key not in items:
                    items[key] = value
                    break
        return list(items.values())

    def object(self, schema: Schema, field: str, depth: int) -> dict[str, Any]:
        least, most = self.sizes(schema, "Properties", field)
        names = dict.fromkeys(schema.get("required", ()))
        share = 0 if depth >= _FULL_DEPTH else self.chance.random() if self.attempt else 1
        for name, member in schema.get("properties", {}).items():
            wanted = self.chance.random() < share or len(names) < least
            if member is not False and wanted and len(names) < most:
                names[name] = None
        for key in ("dependentRequired", "dependentSchemas", "dependencies"):
            for name, needs in schema.get(key, {}).items():
                if name in names:
                    more = {"required": needs} if isinstance(needs, list) else needs
                    schema = merged(schema, self.flat(more, field))
                    names |= dict.fromkeys(schema.get("required", ()))
        known, shaped = schema.get("properties", {}), schema.get("patternProperties", {})
        rest = schema.get("additionalProperties", True)
        if not known and (shaped or isinstance(rest, dict)) and self.chance.random() < share:
            least = min(max(least, 2), most)
        for _ in range(least * 20):
            if len(names) < least:
                form = {"pattern": self.chance.choice(list(shaped))} if shaped else {}
                naming = self.flat(both(form, schema.get("propertyNames", True)), "")
                names[str(self.plain(naming | {"type": "string"}, "", depth + 1))] = None

        made = {}
        for name in [
            *(each for each in known if each in names),
            *(n for n in names if n not in known),
        ]:
            members = [each for pattern, each in shaped.items() if re.search(pattern, name)]
            members += [known[name]] if name in known else []
            member = {"allOf": members} if members[1:] else members[0] if members else rest
            hint = f"{field}_name" if name == "name" else name
            try:
                made[name] = self.value(member, hint, depth + 1)
            except ImpossibleError:
                if name in schema.get("required", ()):
                    raise
        for first, last in spans(tuple(made)):
            is_alike = first in known and _rules(known[first]) == _rules(known.get(last))
            if is_alike and {type(made[first]), type(made[last])} in ({str}, {int}, {float}):
                made[first], made[last] = sorted([made[first], made[last]])
        return made


def _rules(schema: Any) -> Any:
    return schema | {"title": "", "description": ""} if isinstance(schema, dict) else schema


def _bound(schema: Schema, step: Fraction, side: int) -> int | None:
    """The least (side 1) or greatest (side -1) number of steps that the schema allows."""
    closed, open_ = ("minimum", "exclusiveMinimum") if side > 0 else ("maximum", "exclusiveMaximum")
    bounds = [math.ceil(side * exact(schema[closed]) / step)] if closed in schema else []
    bounds += [math.floor(side * exact(schema[open_]) / step) + 1] if open_ in schema else []
    return side * max(bounds) if bounds else None
