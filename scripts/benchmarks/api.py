"""Each tool on a usual input, and on one ten times the size.

"Changed" rows edit the input before each call, so that nothing kept from the last call helps.
Requests go to a loopback server that this module starts.
"""

import json
from functools import partial
from itertools import count
from typing import Any

from benchmarks.bench import Bench
from workcrib_testkit.loopback import serving

ROUTE = """router.post('/things{n}/:id', async (request, response) => {{
  const thing = await store.update(request.params.id, request.body);
  response.status(200).json({{ thing }});
}});
"""
HANDLER = '''@router.post("/things{n}/{{id}}")
def update{n}(id: int, thing: Thing, dry: bool = False) -> Thing:
    """Update a thing."""
    return store.update(id, thing)
'''
MODULE = """from fastapi import APIRouter
from pydantic import BaseModel
router = APIRouter(prefix="/part{part}")
class Thing(BaseModel):
    name: str
"""


def document(resources: int, longest: int) -> str:
    """Schemas that refer to each other in a tree. The last one has `longest` as a limit."""
    paths, schemas = {}, {}
    for n in range(resources):
        field = {"type": "string", "description": "What the customer wrote. " * 3, "maxLength": 99}
        fields: dict[str, Any] = {f"field{k}": dict(field) for k in range(12)}
        fields["field0"]["maxLength"] = longest if n == resources - 1 else 99
        fields["parent"] = {"$ref": f"#/components/schemas/Thing{n // 2}"}
        schemas[f"Thing{n}"] = {"type": "object", "properties": fields}
        content = {"application/json": {"schema": {"$ref": f"#/components/schemas/Thing{n}"}}}
        responses = {"200": {"description": "OK", "content": content}}
        put = {"requestBody": {"content": content}, "responses": responses}
        paths[f"/things{n}"] = {"get": {"responses": responses}, "put": put}
    return json.dumps({"openapi": "3.0.3", "paths": paths, "components": {"schemas": schemas}})


def run(bench: Bench) -> None:
    ours, edits = bench.ours("api"), count()
    docs, client = bench.peer("api-documentation"), bench.peer("http-client")

    def write(name: str, text: str) -> str:
        (bench.folder / name).parent.mkdir(exist_ok=True)
        (bench.folder / name).write_text(text)
        return str(bench.folder / name)

    def both(work: str, tool: str, peer: Any, target: str, **arguments: Any) -> None:
        calls = [partial(side.call, tool, **arguments) for side in (ours, peer) if side]
        bench.compare(f"`{tool}`, {work}", *calls, target=target, rounds=7)

    def changed(work: str, tool: str, path: str, target: str, **arguments: Any) -> None:
        text = (bench.folder / path).read_text()

        def edit_and_call() -> None:
            write(path, text + "\n" * next(edits))
            ours.call(tool, **arguments)

        bench.compare(f"`{tool}`, {work}, changed", edit_and_call, target=target, rounds=3)

    for scale, target in ((1, "50 ms"), (10, "linear")):
        size = 50 * scale
        for folder in ("node", "python"):
            write(f"{folder}{scale}/package.json", "{}")
        routes = "".join(ROUTE.format(n=n) for n in range(size))
        path = write(f"node{scale}/a.js", f"const router = require('express').Router();\n{routes}")
        both(f"{size} Express routes", "extract-endpoints", docs, target, filePath=path)
        changed(f"{size} Express routes", "extract-endpoints", path, target, filePath=path)

        handlers = "".join(HANDLER.format(n=n) for n in range(10))
        for part in range(size // 10):
            path = write(f"python{scale}/part{part}.py", MODULE.format(part=part) + handlers)
        given = {"filePath": f"python{scale}", "outputFilePath": "api.json", "overwrite": True}
        changed(f"{size} FastAPI routes", "generate-openapi", path, target, **given)

        old, new = (write(f"{scale}-{n}.json", document(240 * scale, n)) for n in (99, 9))
        work = f"{scale / 2:g} MB"
        both(work, "extract-endpoints", None, target, filePath=old)
        both(work, "compare-openapi", None, target, basePath=old, revisionPath=new)
        changed(work, "compare-openapi", new, target, basePath=old, revisionPath=new)

        body = {"items": [{"id": n, "name": f"Thing {n}", "tags": ["a"]} for n in range(size)]}
        sides = {"first": {"status": 200, "body": body}, "second": {"status": 201, "body": body}}
        both(f"{size} records", "compare-responses", client, target, **sides)
        with serving(lambda _, body=body: (200, body, {})) as url:  # type: ignore[misc]
            both(f"{size} records", "send-request", client, target, method="GET", url=url)
            both(
                f"{size} records", "generate-curl", client, target, method="PUT", url=url, body=body
            )
