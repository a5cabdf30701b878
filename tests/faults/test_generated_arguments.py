"""Arguments made from each tool's schema, valid and just invalid, on a filled store."""

import random
import re

import pytest

from workcrib_core import Call, registry
from workcrib_core.store import copying

ROUNDS = 12
TEXTS = [
    *("ana", "pay", "Shop", "python", "1", "20", "USD", "2025-03-04", "2025-03-04T10:00", "a+"),
    *("", " ", "%_\\", "'; --", '"a" OR (b*', "{{event.x}}", "${1:", "-x", "=1+1", "\n#|`", "ßİ🎉"),
    *("2025-02-30", "1970-01-01", "2199-12-31", "9999-12-31", "0001-01-01T00:00+14:00", "-1", "²"),
    *("9" * 30, "1e999", "NaN", "a\0b", "é" * 200, "word " * 9_000, "x" * 50_001),
]
DAYS = ["2025-03-04", "2025-03-20", "2024-02-29", "1970-01-01", "2199-12-31", "2025-02-30"]
NUMBERS = [0, -1, 3, 99, 100_000, 2**31 - 1, 2**31, 2**63, 10**30]
FRACTIONS = [0.5, 0.001, 1e-320, 1e11, 1e308, -0.0]
ANYTHING = [None, True, 1, 1.5, "x", [], [[]], {}, {"a": {"b": [None]}}]
SLOW = {"get-server-status"}  # starts every server


class Generator(random.Random):
    def __init__(self, tool, url, paths):
        super().__init__(tool.name)
        self.tool, self.url, self.paths = tool, url, paths

    def value(self, name, schema):
        # Whatever could name a host names the stand-in, or a repository on it.
        if re.search("url$", name, re.IGNORECASE):
            return self.url + self.choice(["", "/pay", "/é b?a=%zz#c"])
        if name == "repo":
            return "acme/shop"
        if self.random() < 0.04:
            return self.choice(ANYTHING)
        if name in self.tool.output_paths or name == "outputDir":
            return self.choice(["out/new.md", "out/new.csv", "out/new", "app.log/x", "x" * 300])
        if re.search("Path[AB]?$|^directory$", name):
            return self.choice([*self.paths, ".", "docs/adr", "absent"])
        schema = self.choice(schema.get("anyOf", [schema]))
        if "enum" in schema:
            return self.choice(schema["enum"])
        return getattr(self, f"_{schema.get('type', 'string')}")(name, schema)

    def _string(self, name, schema):
        if schema.get("format") == "date":
            return self.choice(DAYS)
        edges = ["x" * (schema["maxLength"] + n) for n in (0, 1) if "maxLength" in schema]
        return self.choice(self.choice([TEXTS[:10], TEXTS + edges]))

    def _integer(self, name, schema, others=NUMBERS):
        bounds = [
            schema[key] for key in ("minimum", "exclusiveMinimum", "maximum") if key in schema
        ]
        edges = [bound + step for bound in bounds for step in (-1, 0, 1)]
        return self.choice(self.choice([[1, 1, 2], others + edges]))

    def _number(self, name, schema):
        return self._integer(name, schema, NUMBERS + FRACTIONS)

    def _boolean(self, name, schema):
        return self.random() < 0.5

    def _array(self, name, schema):
        items = [self.value(name, schema.get("items", {})) for _ in range(self.randrange(4))]
        return items * self.choice([1, 1, 1, 2])

    def _object(self, name, schema):
        if "properties" not in schema:
            inner = schema.get("additionalProperties")
            return {self.choice(TEXTS): self.value(name, inner if isinstance(inner, dict) else {})}
        wanted = [n for n in schema["properties"] if n in schema.get("required", ())]
        wanted += [n for n in schema["properties"] if self.random() < 0.15]
        return {name: self.value(name, schema["properties"][name]) for name in wanted}

    def arguments(self, valid):
        """New ones, or a call that worked with one argument changed, which gets further."""
        schema = self.tool.arguments.schema
        if not (valid and schema["properties"]) or self.random() < 0.25:
            return self._object("", schema)
        name = self.choice(list(schema["properties"]))
        return self.choice(valid) | {name: self.value(name, schema["properties"][name])}


def state(crib):
    with Call(crib.context) as call:
        names = [table.name for table in copying.tables_of(call.db) if table.name != "audit"]
        driver = call.db.connection.driver_connection
        rows = {n: sorted(map(repr, driver.execute(f"SELECT * FROM {n}"))) for n in names}
    paths = [*crib.folder.iterdir(), *crib.folder.glob("[!.]*/**/*")]
    return rows, {path: path.is_file() and path.stat().st_mtime_ns for path in paths}


@pytest.mark.store
@pytest.mark.parametrize("name", registry.names())
def test_no_arguments_break_a_tool_and_an_error_changes_nothing(
    shop, attempt, calls, files, stand_in, engine, effort, name
):
    server = registry.load(name)
    if engine != "sqlite" and not server.module("migrations"):
        pytest.skip("It keeps nothing in the store.")
    outcomes = []
    for tool in server.tools.values():
        generator = Generator(tool, stand_in, [*files, "shop.db"])
        valid = [given for each, given in calls["fill"] + calls["files"] if each == tool.name]
        before = None
        for _ in range(0 if tool.name in SLOW and effort == 1 else ROUNDS * effort):
            arguments = generator.arguments(valid)
            if tool.name in SLOW:
                arguments.setdefault("serverName", "sprint")
            if not before and not tool.only_reads(arguments):  # the engine holds a read to that
                if background := server.module("background"):
                    background.keep_up(shop.context, briefly=True)
                before = state(shop)
            outcomes.append(refused := attempt(tool.name, arguments).is_error)
            if not refused:
                valid.append(arguments)
                before = None
            elif before:
                assert state(shop) == before, f"{tool.name} {arguments!a:.2000}"
    print(f"{len(outcomes)} calls, {sum(outcomes)} refused")
    assert set(outcomes) == {True, False}
