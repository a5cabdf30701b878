"""The base of results, events and nested arguments, and the results that several servers share."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from workcrib_core.errors import masked

Severity = Literal["info", "low", "medium", "high", "critical"]
Quoting = Annotated[str, AfterValidator(masked)]  # a text that quotes a file


def _is_none(value: object) -> bool:
    return value is None


class Model(BaseModel):
    """Has camelCase names outside Python.

    A field that defaults to None is left out when it is None. A field that may be None and has no
    default is sent as null, which tells the reader that the value is not known.
    """

    model_config = ConfigDict(
        alias_generator=lambda name: to_camel(name.rstrip("_")),
        validate_by_name=True,
        serialize_by_alias=True,
        from_attributes=True,
        allow_inf_nan=False,
        defer_build=True,
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        for field in cls.model_fields.values():
            if field.default is None:
                field.exclude_if = _is_none


class Report(Model):
    """A result whose text is its Markdown, not JSON. The Markdown says all that the fields do."""

    markdown: str


class Verdict(Model):
    """A result that makes `workcrib call` exit non-zero when it did not pass."""

    passed: bool


class Finding(Model):
    rule: str
    severity: Severity
    file: str | None = None
    line: int
    message: str
    fix: str


class Imported(Model):
    format: str
    created: int
    updated: int
    unchanged: int
    skipped: int
    ignored_columns: list[Quoting]
    dry_run: bool
    notes: list[Quoting] | None = None
