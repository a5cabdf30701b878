SITE = ".venv/lib/python3.12/site-packages"


def names(crib, path="."):
    found = crib.call("find-unused", projectPath=path)
    return [sorted(each["name"] for each in found[key]) for key in ("unused", "undeclared")]


def test_python_imports_are_matched_to_distributions(crib, files):
    wanted = "Pillow PyYAML python-dateutil google-cloud-storage odd requests gunicorn pytest-cov"
    files(
        {
            "pyproject.toml": f"[project]\nname = 'shop'\ndependencies = {wanted.split()}\n"
            "[dependency-groups]\ndev = ['django-extensions', 'invoke', 'google-cloud-pubsub']",
            "shop/__init__.py": "import os, yaml, shop.a, unlike\nfrom PIL import Image\n"
            "from dateutil import tz\nfrom google.cloud import storage\n# import requests\n"
            "try:\n    import sklearn\nexcept ImportError: ...",
            "shop/settings.py": "APPS = ['django_extensions']",
            "Makefile": "all:\n\tinvoke build # no requests",
            "README.md": "Uses requests.",
            ".venv/pyvenv.cfg": "",
            f"{SITE}/odd-1.dist-info/RECORD": "unlike/__init__.py,,\nunlike/a.py,,",
        }
    )
    assert names(crib) == [["google-cloud-pubsub", "requests"], ["scikit-learn"]]
    found = crib.call("find-unused", projectPath="pyproject.toml")
    assert found["usedWithoutImport"]["invoke"] == "named in Makefile"
    assert found["undeclared"][0]["note"] == "imported as sklearn, in a try, so perhaps optional"


def test_npm_aliases_types_scripts_plug_ins_and_workspaces(crib, files):
    tools = "@types/a @types/idle vitest eslint-plugin-x shared kit peer in-template idle"
    files(
        {
            "package.json": {
                "description": "idle",
                "scripts": {"test": "vitest run && kit-cli"},
                "dependencies": {"a": "1", "old": "npm:@paint/colours@1"},
                "devDependencies": dict.fromkeys(tools.split(), "1"),
            },
            "node_modules/kit/package.json": {
                "bin": {"kit-cli": "x"},
                "peerDependencies": {"peer": "1"},
            },
            ".eslintrc.json": {"plugins": ["x"]},
            "App.vue": "<script>import x from 'in-template/x'</script>",
            "a.ts": "import 'a/sub'; import 'old'; import 'path'; import '@no/b/c'",
            "web/package.json": {"name": "web", "dependencies": {"a": "1"}},
            "web/a.js": "require('shared')",
        }
    )
    assert names(crib) == [["@types/idle", "a", "idle"], ["@no/b"]]
    assert names(crib, "web") == [["a"], []]


def test_go_modules_own_their_packages(crib, files):
    requires = "x.example/a v1.0.0\nx.example/b v1.0.0\nx.example/c v1.0.0 // indirect"
    requires += "\nx.example/t v1.0.0"
    files({"go.mod": f"module x.example/me\nrequire (\n{requires}\n)\ntool x.example/t/cmd"})
    files({"a.go": 'package a\nimport ("fmt"; "x.example/a/sub"; "x.example/c"; "x.example/d")'})
    assert names(crib) == [["x.example/b"], ["x.example/d"]]


def test_nothing_is_called_undeclared_where_the_declarations_cannot_be_read(crib, files):
    files({"a.py": "import requests", "setup.py": "setup(install_requires=read())"})
    assert "setup.py: this format is not supported" in crib.error("find-unused", projectPath=".")
    files({"requirements-dev.txt": "idle"})
    assert names(crib) == [["idle"], []]
