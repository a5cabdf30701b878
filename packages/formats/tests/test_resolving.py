import json

import pytest

from workcrib_formats.source import Source, imports, language_of
from workcrib_formats.source.resolving import Resolver, project_root

PYTHON = dict.fromkeys(
    [
        *("pyproject.toml", "src/shop/__init__.py", "src/shop/cart.py", "src/shop/json.py"),
        *("src/shop/api/__init__.py", "src/shop/api/users.py", "src/shop/celery.py"),
        *("libs/tax/pyproject.toml", "libs/tax/src/acme/tax/rates.py", "scripts/common.py"),
        *("tests/stubs/requests/__init__.py", "redis/start.py", "backend/app/__init__.py"),
    ],
    "",
)
JAVASCRIPT = {
    "tsconfig.base.json": '{"compilerOptions": {"paths": {"@lib/*": ["./lib/*"],}}} // shared',
    "tsconfig.json": '{"extends": "./tsconfig.base"}',
    "web/tsconfig.json": '{"references": [{"path": "./tsconfig.app.json"}]}',
    "web/tsconfig.app.json": '{"compilerOptions": {"baseUrl": "src", "paths": {"@/*": ["*"]}}}',
    "web/package.json": '{"name": "web", "imports": {"#db": {"node": "./src/db.js"}}}',
    "ui/package.json": json.dumps(
        {"name": "@shop/ui", "exports": {".": "./dist/main.js", "./*": "./dist/parts/*.js"}}
    ),
    "broken/package.json": "{{ name }}",
    **dict.fromkeys(["lib/sum.ts", "web/src/db.ts", "web/src/pages/index.tsx"], ""),
    **dict.fromkeys(["web/src/pages.css", "ui/src/main.ts", "ui/src/parts/button.tsx"], ""),
}
GO = {
    "go.mod": "module shop.example/app // ours\n",
    "tools/go.mod": "module shop.example/tools\n",
    **dict.fromkeys(["cart/a.go", "cart/b.go", "cart/a_test.go", "tools/gen/gen.go"], ""),
}
JAVA = dict.fromkeys(["src/main/java/com/shop/Cart.java", "src/main/java/com/shop/Item.java"], "")
CART, ITEM = JAVA


@pytest.mark.parametrize(
    ("importer", "code", "expected"),
    [
        ("tests/test_a.py", "import shop.cart", ["src/shop/cart.py"]),
        ("a.py", "from shop import cart, VERSION", ["src/shop/cart.py", "src/shop/__init__.py"]),
        ("src/shop/api/users.py", "from ..cart import Cart", ["src/shop/cart.py"]),
        ("src/shop/api/__init__.py", "from . import users", ["src/shop/api/users.py"]),
        ("src/shop/cart.py", "from acme.tax import rates", ["libs/tax/src/acme/tax/rates.py"]),
        ("scripts/run.py", "import common", ["scripts/common.py"]),
        ("tests/test_a.py", "import app", ["backend/app/__init__.py"]),
        ("src/shop/cart.py", "import json", "standard json"),
        ("src/shop/cart.py", "import common", "package common"),
        ("src/shop/cart.py", "import requests", "package requests"),
        ("src/shop/cart.py", "from redis import Redis", "package redis"),
        ("src/shop/celery.py", "from celery import Celery", "package celery"),
        ("src/shop/cart.py", "import shop.gone", "missing "),
        ("a.py", "from ....shop import cart", "missing "),
        ("web/src/a.ts", "import './db.js'", ["web/src/db.ts"]),
        ("web/src/a.ts", "import './pages'", ["web/src/pages/index.tsx"]),
        ("web/src/pages/a.ts", "require('.')", ["web/src/pages/index.tsx"]),
        ("web/src/a.ts", "import './pages.css?inline'", ["web/src/pages.css"]),
        ("web/src/pages/a.ts", "import '@/db'", ["web/src/db.ts"]),
        ("web/src/pages/a.ts", "import 'db'", ["web/src/db.ts"]),
        ("web/src/a.ts", "import '#db'", ["web/src/db.ts"]),
        ("ui/src/main.ts", "import '@lib/sum'", ["lib/sum.ts"]),
        ("web/src/a.ts", "import '@shop/ui'", ["ui/src/main.ts"]),
        ("web/src/a.ts", "import '@shop/ui/button'", ["ui/src/parts/button.tsx"]),
        ("web/src/a.ts", "import '@mui/material/Button'", "package @mui/material"),
        ("web/src/a.ts", "import 'fs/promises'", "standard fs"),
        ("web/src/a.ts", "import 'node:test'", "standard test"),
        ("ui/src/main.ts", "import '@lib/gone'", "missing "),
        ("a.ts", "import '../outside'", "missing "),
        ("main.go", 'import "shop.example/app/cart"', ["cart/a.go", "cart/b.go"]),
        ("main.go", 'import "shop.example/tools/gen"', ["tools/gen/gen.go"]),
        ("main.go", 'import "shop.example/application"', "package shop.example/application"),
        ("main.go", 'import "net/http"', "standard net/http"),
        ("A.java", "import com.shop.Cart;", [CART]),
        ("A.java", "import static com.shop.Cart.Line.of;", [CART]),
        ("A.java", "import com.shop.*;", [CART, ITEM]),
        ("A.java", "import org.other.Cart;", "package org.other"),
        ("A.java", "import java.util.List;", "standard java.util"),
    ],
)
def test_an_import_leads_where_its_language_looks(tmp_path, importer, code, expected):
    files = PYTHON | JAVASCRIPT | GO | JAVA
    for name, text in files.items():
        if text:
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_text(text)
    [found] = imports(Source(code + "\n", language_of(importer)))
    target = Resolver(tmp_path, files).resolve(importer, found)
    assert (list(target.files) or f"{target.origin} {target.package}") == expected


def test_the_root_is_the_repository_but_never_a_folder_that_is_not_allowed(tmp_path):
    for folder in (".git", "web/src/pages"):
        (tmp_path / folder).mkdir(parents=True)
    (tmp_path / "web/package.json").touch()
    pages, web = tmp_path / "web/src/pages", tmp_path / "web"
    assert project_root(pages, lambda path: path.is_relative_to(tmp_path)) == tmp_path
    assert project_root(pages, lambda path: path.is_relative_to(web)) == web
