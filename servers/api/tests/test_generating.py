import json

import pytest
import yaml
from openapi_spec_validator import validate

APP = """
from enum import Enum
from typing import Annotated
from fastapi import Depends, FastAPI, Header, Query, Request, UploadFile, status
from fastapi.security import HTTPBearer
from pydantic import BaseModel, Field

class Size(str, Enum):
    small = "s"
    large = "l"

class Base(BaseModel):
    name: str = Field(max_length=9)

class Item(Base):
    size: Size | None = None
    parts: list["Item"] = Field(default_factory=list, alias="subItems")
    password: str = "hunter2"

def paging(limit: Annotated[int, Query(le=50)] = 10, who=Depends(HTTPBearer())): ...
Paging = Annotated[dict, Depends(paging)]
app = FastAPI()

@app.post("/shops/{shop}/items", status_code=status.HTTP_201_CREATED, tags=["items"])
def add(shop: int, item: Item, page: Paging, request: Request, x_trace: str = Header()) -> Item:
    '''Add an item.'''

@app.put("/photo")
def photo(file: UploadFile): ...

@app.get("/hidden", include_in_schema=False)
def hidden(): ...
"""


def test_a_fastapi_handler_gives_its_parameters_body_and_response(crib):
    document = crib.call("generate-openapi", filePath=crib.write("app.py", APP))["document"]
    validate(document)
    assert list(document["paths"]) == ["/shops/{shop}/items", "/photo"]
    add, item = document["paths"]["/shops/{shop}/items"]["post"], "#/components/schemas/Item"
    assert [(p["in"], p["name"], p["required"], p["schema"]) for p in add["parameters"]] == [
        ("path", "shop", True, {"type": "integer"}),
        ("query", "limit", False, {"type": "integer", "maximum": 50, "default": 10}),
        ("header", "x-trace", True, {"type": "string"}),
    ]
    content = {"application/json": {"schema": {"$ref": item}}}
    assert add["requestBody"] == {"required": True, "content": content}
    assert add["responses"]["201"] == {"description": "Created", "content": content}
    assert add["security"] == [{"HTTPBearer": []}]
    assert (add["summary"], add["tags"]) == ("Add an item.", ["items"])
    assert "multipart/form-data" in document["paths"]["/photo"]["put"]["requestBody"]["content"]
    assert document["components"]["schemas"] == {
        "Item": {
            "type": "object",
            "properties": {
                "name": {"type": "string", "maxLength": 9},
                "size": {"anyOf": [{"$ref": "#/components/schemas/Size"}, {"type": "null"}]},
                "subItems": {"type": "array", "items": {"$ref": item}},
                "password": {"type": "string"},
            },
            "required": ["name"],
        },
        "Size": {"type": "string", "enum": ["s", "l"]},
    }


@pytest.mark.parametrize(("name", "load"), [("a.yaml", yaml.safe_load), ("a.json", json.loads)])
def test_given_endpoints_in_any_spelling_make_a_valid_file(crib, name, load):
    endpoints = [
        {"method": "get", "path": "users/:id", "description": "no"},
        {"method": "PUT", "path": "/users/<int:user>"},
        {"method": "GET", "path": "/users/{other}"},
        {"method": "POST", "path": "/a/{id}/b/{id}:cancel"},
    ]
    result = crib.call("generate-openapi", endpoints=endpoints, version="1e3", outputFilePath=name)
    validate(document := load((crib.folder / name).read_text()))
    assert {path: list(item) for path, item in document["paths"].items()} == {
        "/users/{id}": ["get", "put"],
        "/a/{id}/b/{id_2}:cancel": ["post"],
    }
    assert result["notes"] == ["Repeated, and left out: GET /users/{other}."]
    assert crib.call("extract-endpoints", filePath=name)["total"] == result["operations"] == 3
    assert "exists" in crib.error("generate-openapi", endpoints=endpoints, outputFilePath=name)


def test_nothing_to_document_is_an_error(crib):
    assert "exactly one" in crib.error("generate-openapi")
    assert "no routes" in crib.error("generate-openapi", filePath=crib.write("a.py", "x = 1"))
    bad = [{"method": "GET", "path": "/a/{id"}]
    assert "not valid" in crib.error("generate-openapi", endpoints=bad)


GENERIC = """
from typing import Generic, TypeVar
from fastapi import FastAPI
from pydantic import BaseModel
T = TypeVar("T")
class Page(BaseModel, Generic[T]):
    items: list[T]
class User(BaseModel):
    id: int
class Names(Page[str]): ...
app = FastAPI()
@app.get("/a")
def a() -> Page[User]: ...
@app.get("/b", response_model=Page[User])
def b(): ...
@app.get("/c")
def c() -> Page[int]: ...
@app.get("/d")
def d() -> Names: ...
"""


def test_a_generic_model_keeps_the_type_that_it_was_given(crib):
    document = crib.call("generate-openapi", filePath=crib.write("app.py", GENERIC))["document"]
    schemas = document["components"]["schemas"]
    assert schemas.pop("User")
    assert {name: each["properties"]["items"]["items"] for name, each in schemas.items()} == {
        "Page_User_": {"$ref": "#/components/schemas/User"},
        "Page_int_": {"type": "integer"},
        "Names": {"type": "string"},
    }


def test_the_items_of_extract_endpoints_can_be_passed_on(crib):
    code = "const app = require('express')(); app.all('/a/:id', h); app.put('/b', h)"
    items = crib.items("extract-endpoints", filePath=crib.write("app.js", code))
    paths = crib.call("generate-openapi", endpoints=items)["document"]["paths"]
    assert {path: list(each) for path, each in paths.items()} == {"/a/{id}": ["get"], "/b": ["put"]}
