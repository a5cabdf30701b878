from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from workcrib_codebase.cycles import cycles, tangles

SHOP = {
    "pyproject.toml": "[project]\nname = 'shop'\nscripts.shop = 'shop.cli:main'",
    "README.md": "# Shop",
    "src/shop/__init__.py": "",
    "src/shop/cli.py": "from shop import cart\nimport click\nfrom . gone import x",
    "src/shop/cart.py": '"""Carts."""\nfrom .tax import rate\nimport json\n\n'
    'class Cart:\n    """A cart."""\n    def __len__(self): ...\n'
    "    def total(self, net=True) -> int: ...\n"
    "def _hidden(): ...\n",
    "src/shop/tax.py": "import shop.cart\ndef rate():\n    from shop import cli\n",
    "tests/test_cart.py": "# import shop.tax\nfrom shop.cart import Cart\ndef test_it(): ...",
}


def edges(graph):
    return {(each["from"], each["to"]) for each in graph["edges"]}


def test_a_module_has_its_definitions_resolved_imports_and_true_importers(crib, files):
    files(SHOP | {"other/cart.py": "", "other/run.py": "import cart"})
    module = crib.call("explain-module", filePath="src/shop/cart.py")
    assert (module["doc"], module["lines"]) == ("Carts.", 9)
    assert [each["name"] for each in module["definitions"] if each["public"]] == [
        *("Cart", "Cart.__len__", "Cart.total")
    ]
    assert module["definitions"][2]["signature"] == "(self, net=True) -> int"
    assert [(each["module"], each["origin"], each.get("files")) for each in module["imports"]] == [
        (".tax", "project", ["src/shop/tax.py"]),
        ("json", "standard", None),
    ]
    assert [(each["file"], each["line"]) for each in module["importers"]] == [
        *(("src/shop/cli.py", 1), ("src/shop/tax.py", 1), ("tests/test_cart.py", 2))
    ]


def test_a_large_module_comes_whole_through_its_cursor(crib, files):
    files({"a.py": "".join(f"def f{n}(): ...\n" for n in range(300)), "b.py": "import a"})
    pages = [crib.call("explain-module", filePath="a.py")]
    while cursor := pages[-1].get("nextCursor"):
        pages.append(crib.call("explain-module", filePath="a.py", cursor=cursor))
    assert [d["name"] for p in pages for d in p["definitions"]] == [f"f{n}" for n in range(300)]
    assert pages[0]["importers"] == [{"file": "b.py", "line": 1}]


def test_broken_and_unknown_code_is_named(crib, files):
    files({"a.py": "def ok(): ...\ndef (:\n", "a.rb": ""})
    assert "line 2" in crib.call("explain-module", filePath="a.py")["notAnalyzed"][0]
    assert "syntax error" in crib.error("find-undocumented", filePath="a.py")
    assert "syntax error" in str(crib.call("find-undocumented", filePath=".")["notAnalyzed"])
    assert "supported languages" in crib.error("explain-module", filePath="a.rb")


def test_only_imports_that_run_on_loading_make_a_cycle(crib, files):
    files(SHOP)
    graph = crib.call("dependency-graph", directory="src/shop")
    assert edges(graph) == {
        *(("cli.py", "cart.py"), ("cart.py", "tax.py"), ("tax.py", "cart.py"), ("tax.py", "cli.py"))
    }
    assert graph["cycles"] == [["cart.py", "tax.py"]]
    assert graph["deferredCycles"] == [["cli.py", "cart.py", "tax.py"]]
    assert graph["unresolved"] == ["cli.py:3 .gone"]
    assert graph["mermaid"].count("-->") == 4
    grouped = crib.call("dependency-graph", directory=".", depth=1)
    assert grouped["edges"] == [{"from": "tests/", "to": "src/", "imports": 1}]


def test_the_graph_follows_a_changed_tsconfig(crib, files):
    files({"a.ts": "import type {B} from '@/b'", "x/b.ts": "import '../a'", "y/b.ts": ""})
    for folder in "xy":
        files({"tsconfig.json": {"compilerOptions": {"paths": {"@/*": [f"{folder}/*"]}}}})
        graph = crib.call("dependency-graph", directory=".")
        assert edges(graph) == {("a.ts", f"{folder}/b.ts"), ("x/b.ts", "a.ts")}
        assert graph["cycles"] == []


def test_go_goes_by_package_and_java_needs_no_import_within_one(crib, files):
    files(
        {
            "go.mod": "module shop.example/app",
            "main.go": 'package main\nimport "shop.example/app/cart"\nfunc main() {}',
            "cart/a.go": "package cart",
            "cart/b.go": "package cart",
            "j/shop/Cart.java": "package shop;\nclass Cart { Item item; /* Tax */ }",
            "j/shop/Item.java": "package shop;\nclass Item {}",
            "j/shop/Tax.java": "package shop;\nclass Tax {}",
            "j/app/Main.java": "package app;\nimport shop.*;\nclass Main { Tax tax; }",
        }
    )
    assert edges(crib.call("dependency-graph", directory=".")) == {
        ("./", "cart/"),
        ("j/shop/Cart.java", "j/shop/Item.java"),
        ("j/app/Main.java", "j/shop/Tax.java"),
    }
    importers = crib.call("explain-module", filePath="cart/b.go")["importers"]
    assert importers == [{"file": "main.go", "line": 2}]


def test_a_long_ring_is_one_cycle_and_all_its_edges_can_be_read(crib, files):
    files({f"m{n}.js": f"import './m{(n + 1) % 1200}'" for n in range(1200)})
    pages = [crib.call("dependency-graph", directory=".")]
    while cursor := pages[-1].get("nextCursor"):
        pages.append(crib.call("dependency-graph", directory=".", cursor=cursor))
    assert pages[0]["modulesInCycles"] == pages[0]["edgeCount"] == 1200
    assert len(set().union(*map(edges, pages))) == 1200
    assert len(pages) < 15


def test_a_file_name_stays_text_in_the_diagram(crib, files):
    files({"a.js": "import './[id];b'", "[id];b.js": ""})
    assert '["#91;id#93;#59;b.js"]' in crib.call("dependency-graph", directory=".")["mermaid"]


@given(st.sets(st.tuples(st.sampled_from("abcdefg"), st.sampled_from("abcdefg"))))
def test_cycles_are_real_and_cover_every_node_that_reaches_itself(pairs):
    pairs = {(a, b) for a, b in pairs if a != b}
    graph = {node: [b for a, b in pairs if a == node] for node in "abcdefg"}
    reach = set(pairs)
    for _ in graph:
        reach |= {(a, c) for a, b in reach for c in graph[b]}
    found = [cycle for group in tangles(graph) for cycle in cycles(graph, group, group)]
    assert {node for cycle in found for node in cycle} == {a for a, b in reach if a == b}
    assert all(set(pairwise([*cycle, cycle[0]])) <= pairs for cycle in found)


def test_the_map_has_the_tree_the_entry_points_and_the_most_used(crib, files):
    files(SHOP | {"web/package.json": {"bin": {"w": "dist/w.js"}}, "web/src/w.ts": ""})
    found = crib.call("architecture-map", directory=".", maxDepth=1)
    assert found["tree"].split("\n") == [
        *("src/shop/ (4 files)", "tests/ (1 file)", "web/ (2 files)", "README.md", "pyproject.toml")
    ]
    assert found["entryPoints"] == [
        {"file": "src/shop/cli.py", "why": "the command shop"},
        {"file": "web/src/w.ts", "why": "the command w"},
    ]
    assert found["mostUsed"][0] == {"module": "src/shop/cart.py", "importers": 2}
    assert found["mostUsedPackages"] == [{"module": "click", "importers": 1}]


def test_only_public_definitions_outside_tests_need_a_doc(crib, files):
    files(SHOP | {"a.ts": "/** Adds. */\nexport function add() {}\nfunction inner() {}"})
    files({"a.go": "// Code generated by a tool. DO NOT EDIT.\npackage a\nfunc A() {}\n"})
    found = crib.call("find-undocumented", filePath=".")
    assert [(each["name"], each["line"]) for each in found["items"]] == [
        ("Cart.total", 8),
        ("rate", 2),
    ]
    assert (found["publicDefinitions"], found["share"]) == (4, 0.5)


def test_the_resources_describe_the_workspace(crib, files):
    assert "no README" in crib.read("docs://readme")
    files(SHOP | {"package.json": {"scripts": {"test": "vitest"}, "dependencies": {"a": "^1"}}})
    assert crib.read("docs://readme") == "# Shop"
    project = crib.read("config://project")
    assert project["languages"] == {"python": 5}
    assert project["manifests"][0]["dependencies"] == {"dependencies": ["a ^1"]}
    assert project["manifests"][0]["scripts"] == {"test": "vitest"}
    assert "'checkout'" in crib.prompt("onboarding", focus="checkout")
