"""JSON Schemas that every host takes: no references, no titles, and no null in arguments."""

from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

Schema = dict[str, Any]


class _Untitled(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        # A model's name and docstring are for its maintainers.
        described = super().model_schema(schema)
        return {k: v for k, v in described.items() if k not in ("title", "description")}

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        inner: Any = schema["schema"]
        if schema.get("default", ...) is None and inner["type"] == "nullable":
            return self.generate_inner(inner["schema"])
        described = super().default_schema(schema)
        if not described.get("default"):
            described.pop("default", None)
        return described


def input_schema(model: type[BaseModel]) -> Schema:
    return _flat(model.model_json_schema(schema_generator=_Untitled))


def output_schema(model: type[BaseModel]) -> Schema:
    return _flat(model.model_json_schema(schema_generator=_Untitled, mode="serialization"))


def _flat(schema: Schema) -> Schema:
    definitions = schema.pop("$defs", {})

    def inline(node: Any, within: tuple[str, ...]) -> Any:
        if isinstance(node, list):
            return [inline(item, within) for item in node]
        if not isinstance(node, dict):
            return node
        if isinstance(node.get("$ref"), str):
            name = node["$ref"].rpartition("/")[2]
            if name in within:
                return {"type": "object"}
            beside = {key: value for key, value in node.items() if key != "$ref"}
            return inline(definitions[name] | beside, (*within, name))
        return {key: inline(value, within) for key, value in node.items()}

    flat: Schema = inline(schema, ())
    return flat
