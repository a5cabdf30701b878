import pytest

# Each has a loop, an if with an `and`, an else-if, and two cases beside a default: 1 + 6 paths.
FUNCTIONS = {
    "python": """\
class Cart:
    def total(self, items, rate):
        for item in items:  # if and or while
            if item and rate:
                return "if x and y"
            elif item:
                pass
        match rate:
            case 1: pass
            case 2: pass
            case _: pass
""",
    "typescript": """\
class Cart {
  total(items: Item[], rate?: number) {
    for (const item of items) { // if && while
      if (item && rate) { return "if (x && y)"; } else if (item) { skip(); }
    }
    switch (rate) { case 1: break; case 2: break; default: break; }
  }
}
""",
    "go": """\
package shop
func (c *Cart) total(items, rate int) {
	for range items { // if && for
		if item && rate { log("if x && y") } else if item { skip() }
	}
	switch rate { case 1: a(); case 2: b(); default: c() }
}
""",
    "java": """\
class Cart {
  void total(List<Item> items, int rate) {
    for (Item item : items) { // if && while
      if (a && b) { log("if (x && y)"); } else if (a) { skip(); }
    }
    switch (rate) { case 1: break; case 2: break; default: break; }
  }
}
""",
}


@pytest.mark.parametrize("language", FUNCTIONS)
def test_the_same_function_measures_the_same_in_each_language(crib, language):
    [function] = crib.items("check-complexity", code=FUNCTIONS[language], language=language)
    del function["length"]
    assert function == {
        "name": "Cart.total",
        "line": 2,
        "cyclomatic": 7,
        "nesting": 2,
        "parameters": 2,
    }


def test_an_inner_function_is_measured_apart_and_the_most_complex_comes_first(crib):
    code = "function outer() {\n  const inner = (a) => a ? 1 : b ?? 2;\n  run(() => 1);\n}\n"
    items = crib.items("check-complexity", filePath=crib.write("a.js", code))
    assert [(each["name"], each["cyclomatic"], each["length"]) for each in items] == [
        ("inner", 3, 1),
        ("outer", 1, 4),
        ("(callback of run)", 1, 1),
    ]


def test_bottlenecks_are_only_the_slow_patterns(crib):
    code = """\
async def report(orders):
    for order in orders:
        user = User.objects.get(id=order.user)
        time.sleep(eval(user.delay))
"""
    result = crib.call("find-bottlenecks", code=code, language="py")
    assert [(each["rule"], each["line"]) for each in result["items"]] == [
        ("py-query-in-loop", 3),
        ("py-blocking-in-async", 4),
    ]


def test_a_snippet_may_be_indented_and_use_names_from_elsewhere(crib):
    assert crib.items("suggest-improvements", code="    save(order)\n", language="python") == []


@pytest.mark.parametrize("tool", ["check-complexity", "suggest-improvements", "find-bottlenecks"])
@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({}, "exactly one"),
        ({"code": "x = 1"}, "needs its `language`"),
        ({"code": " ", "language": "go"}, "empty"),
        ({"code": "x = 1", "language": "cobol"}, "not supported"),
        ({"code": "def f(:\n  pass", "language": "python"}, "syntax error at line 1"),
    ],
)
def test_bad_source_is_a_clear_error(crib, tool, arguments, words):
    assert words in crib.error(tool, **arguments)


def test_a_syntax_error_quotes_no_secret(crib):
    token = "gh" + "p_" + "Zk3vQ8rT1mXc7Lw2Hn5Bd9Fy4Js6Pa0Ue8Gi"
    message = crib.error("check-complexity", code=f"class ((( '{token}' }}", language="js")
    assert token[4:12] not in message
