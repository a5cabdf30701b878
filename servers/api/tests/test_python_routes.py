def test_fastapi_prefixes_are_followed_across_files_and_settings(crib, project):
    files = {
        "app/__init__.py": "",
        "app/config.py": """
            import os
            class Settings(BaseSettings):
                prefix: str = os.getenv("PREFIX", "/api") + "/v1"
            def get_settings():
                return Settings()
        """,
        "app/main.py": """
            from fastapi import FastAPI
            from app.config import get_settings
            from . import users
            def create_app():
                app = FastAPI()
                for version in (get_settings().prefix, "/old"):
                    app.include_router(users.router, prefix=version)
                inner = FastAPI()
                inner.add_api_route("/ping", ping, methods=["HEAD"])
                app.mount("/inner", inner)
                return app
        """,
        "app/users.py": '''
            import fastapi as fa
            router = fa.APIRouter(prefix="/users")
            @router.get(
                "/{rest:path}", deprecated=True)
            async def read(rest):
                """Read one.

                More."""
                client.get("/not-a-route")
            # @router.post("/commented")
        ''',
        "tests/test_users.py": "from flask import Flask\nFlask('t').route('/test')(print)",
    }
    users = {"GET /api/v1/users/{rest}", "GET /old/users/{rest}"}
    assert project(files) == project({}, "app/main.py") == users | {"HEAD /inner/ping"}
    assert project({}, "app/users.py") == users
    assert crib.call("extract-endpoints", filePath=".", filter="get /old")["items"] == [
        {
            "method": "GET",
            "path": "/old/users/{rest}",
            "file": "app/users.py",
            "line": 4,
            "handler": "read",
            "summary": "Read one.",
            "deprecated": True,
        }
    ]
    assert "| GET | /old/users/{rest} | Read one. | app/users.py:4 |" in crib.read("docs://api")


def test_flask_blueprints_views_and_circular_imports(project):
    files = {
        "shop/__init__.py": """
            from flask import Flask
            app = Flask(__name__)
            def login_required(view): return view
            from shop.carts import bp
            app.register_blueprint(bp, url_prefix="/carts/")
            from shop import pages
        """,
        "shop/carts.py": """
            from flask import Blueprint
            from flask.views import MethodView
            from shop import login_required
            bp = Blueprint("carts", __name__, url_prefix="/replaced")
            lines = Blueprint("lines", __name__, url_prefix="/<int:cart>/lines")
            bp.register_blueprint(lines)
            @lines.route("/", methods=("get", "POST"))
            def index(cart): ...
            class Cart(MethodView):
                def get(self, id): ...
                def delete(self, id): ...
            bp.add_url_rule("/<id>", view_func=login_required(Cart.as_view("cart")))
        """,
        "shop/pages.py": """
            from shop import app
            from flask_restful import Api, Resource
            @app.route("/")
            @app.get("/home")
            def home(): ...
            class Tag(Resource):
                def put(self): ...
            Api(app, prefix="/v2").add_resource(Tag, "/tags/<string(length=2):code>")
        """,
    }
    assert project(files) == {
        *("GET /carts/{cart}/lines/", "POST /carts/{cart}/lines/", "PUT /v2/tags/{code}"),
        *("GET /carts/{id}", "DELETE /carts/{id}", "GET /", "GET /home"),
    }


def test_django_includes_regexes_views_and_view_sets(project):
    files = {
        "site/urls.py": r"""
            from django.urls import include, path, re_path
            from shop import views
            from shop.extra import urlpatterns as extra
            urlpatterns = [path("api/", include("shop.urls")), path("x/", include(extra))]
            urlpatterns += [re_path(r"^feed/(?P<year>\d{4})\.xml/?$", views.feed)]
        """,
        "shop/__init__.py": "",
        "shop/extra.py": """
            from django.urls import path
            from .views import pay
            urlpatterns = [path("pay/<uuid:id>", pay)]
        """,
        "shop/urls.py": """
            from django.urls import path
            from rest_framework import routers
            from .views import *
            router = routers.DefaultRouter()
            router.register("items", Items)
            urlpatterns = [path("tags/", Tags.as_view()), *router.urls]
        """,
        "shop/views.py": """
            from django.views.decorators.http import require_POST
            from rest_framework import generics, viewsets
            from rest_framework.decorators import action
            def feed(request): ...
            @require_POST
            def pay(request): ...
            class Tags(generics.ListCreateAPIView): ...
            class Items(viewsets.ReadOnlyModelViewSet):
                lookup_field = "slug"
                @action(detail=True, methods=["post"], url_path="set-price")
                def price(self, request): ...
        """,
    }
    assert project(files) == {
        *("ANY /feed/{year}.xml", "POST /x/pay/{id}", "GET /api/tags/", "POST /api/tags/"),
        *("GET /api/items/", "GET /api/items/{slug}/", "POST /api/items/{slug}/set-price/"),
    }


def test_source_for_a_newer_python_is_read_with_its_lines(crib):
    source = """
from fastapi import FastAPI
type Ids = list[int]
def first[T](items: list[T]) -> T:
    try: return f"{items["a"]}"
    except KeyError, TypeError: pass
app = FastAPI()
@app.get("/new")
def new(): ...
"""
    [found] = crib.items("extract-endpoints", filePath=crib.write("main.py", source))
    assert (found["path"], found["line"]) == ("/new", 8)


def test_what_cannot_be_known_is_marked_and_said(crib, project):
    files = {
        "a.py": """
            import os, fastapi, plugin
            router = fastapi.APIRouter(prefix=os.getenv("BASE"))
            router.include_router(plugin.router)
            @router.get("/a")
            def a(): ...
        """,
        "broken.py": "@app.get('/b')\ndef b(:\n",
        "main.go": "package main",
    }
    assert project(files) == {"GET /«BASE»/a"}
    notes = " ".join(crib.call("extract-endpoints", filePath=".")["notes"])
    for words in ("«BASE»", "prefix may be missing", "a.py:4", "broken.py has a syntax", "1 file"):
        assert words in notes
    assert "line 2" in crib.error("extract-endpoints", filePath="broken.py")
    assert "not supported" in crib.error("extract-endpoints", filePath="main.go")


def test_an_edit_counts_from_the_next_call(project):
    source = "import flask\napp = flask.Flask('a')\n@app.get('/%s')\ndef a(): ...\n"
    assert project({"a.py": source % "one"}) == {"GET /one"}
    assert project({"a.py": source % "other"}) == {"GET /other"}


def test_circles_and_runaway_values_end(project):
    files = {
        "a.py": "from b import *\nfrom b import x\nimport flask\napp = flask.Flask(x)\n"
        + "s = 'ab'\n"
        + "s = s + s\n" * 60
        + "def f(): return f()\n@app.get('/a', note=f(), other=y)\ndef a(): ...\n",
        "b.py": "from a import *\nfrom a import x\n",
    }
    assert project(files) == {"GET /a"}


def test_a_routers_subclass_sets_its_own_prefix_and_routes(project):
    source = """
        from fastapi import APIRouter
        class Carts(APIRouter):
            def __init__(self, version):
                super().__init__(prefix=f"/v{version}")
                self.fill()
            def fill(self):
                self.add_api_route("/carts", self.index)
        carts = Carts(2)
    """
    assert project({"a.py": source}) == {"GET /v2/carts"}


def test_a_text_that_depends_on_a_condition_is_not_guessed(project):
    source = """
        from flask import Flask
        from somewhere import FLAG
        app, known, usual = Flask("a"), "/no", "/usual"
        if app:
            known = "/yes"
        if FLAG:
            usual, either = "/rare", "/one"
        else:
            either = "/other"
        for path in (known, usual, either):
            app.add_url_rule(path, view_func=print)
    """
    assert project({"a.py": source}) == {"GET /yes", "GET /usual", "GET /«either»"}
