import json

import pytest

CHAINED = """\
Traceback (most recent call last):
  File "shop/price.py", line 8, in rate
    return RATES[code]
KeyError: 'NOK'

During handling of the above exception, another exception occurred:

Traceback (most recent call last):
  File "shop/price.py", line 10, in rate
    raise ValueError("unknown currency")
ValueError: unknown currency"""
PYTHON = """\
Traceback (most recent call last):
  File "shop/views.py", line 3, in pay
    cart.load()
  File "shop/cart.py", line 9, in load
    Cart.objects.get()
  File "/venv/lib/python3.12/site-packages/orm/query.py", line 70, in get
    raise self.model.DoesNotExist(
shop.models.Cart.DoesNotExist: no such cart"""
JAVA = """\
java.lang.IllegalStateException: no stock
\tat java.base/java.util.Optional.orElseThrow(Optional.java:403)
\tat com.shop.Stock.take(Stock.java:41)
Caused by: java.net.SocketTimeoutException: Read timed out
\tat com.shop.Depot.ask(Depot.java:7)
\t... 12 more"""
NODE = """\
TypeError: Cannot read properties of undefined (reading 'id')
    at get (/app/node_modules/orm/index.js:5:3)
    at async total (/app/cart.js:12:9)
    at process.processTicksAndRejections (node:internal/process/task_queues:95:5)"""
GO = """\
panic: runtime error: index out of range [5] with length 3

goroutine 1 [running]:
main.(*Cart).item(0xc000012345, 0x5)
\t/app/cart.go:14 +0x1d
main.main()
\t/app/main.go:8 +0x25
exit status 2"""
TRACES = {
    CHAINED: ("ValueError", "KeyError", "rate (shop/price.py:10)"),
    PYTHON: ("shop.models.Cart.DoesNotExist", None, "load (shop/cart.py:9)"),
    JAVA: (
        "java.lang.IllegalStateException",
        "java.net.SocketTimeoutException",
        "com.shop.Stock.take(Stock.java:41)",
    ),
    NODE: ("TypeError", None, "total (/app/cart.js:12:9)"),
    GO: (
        "panic: runtime error: index out of range [<*>] with length <*>",
        None,
        "main.(*Cart).item (/app/cart.go:14)",
    ),
}


def prefixed(prefix):
    return lambda text: "\n".join(prefix + line for line in f"ERROR failed\n{text}".split("\n"))


WRITERS = {
    "dated": lambda text: f"2025-03-04 09:15:30 ERROR failed\n{text}",
    "undated": lambda text: f"ERROR:shop:failed\n{text}",
    "bare": lambda text: text,
    "compose": prefixed("shop-1  | "),
    "kubernetes": prefixed("2025-03-04T09:15:30.120000000Z stderr F "),
    "journal": prefixed("Mar 04 09:15:30 web1 shop[71]: "),
    "json": lambda text: json.dumps({"level": "error", "msg": "failed", "stack": text}),
    "logfmt": lambda text: f"level=error msg=failed stack={json.dumps(text)}",
}


def test_a_chained_traceback_belongs_to_its_record(crib):
    crib.write(
        "a.log",
        "2026-03-02 09:00:01,120 INFO shop: order 41 received\n"
        f"2026-03-02 09:00:01,480 ERROR shop: order 41 failed\n{CHAINED}\n"
        "2026-03-02 09:00:02,005 INFO shop: order 42 received\n",
    )
    found = crib.call("analyze-log-file", filePath="a.log")
    assert (found["entries"], found["levels"]) == (3, {"error": 1, "info": 2})
    [error] = crib.call("find-error-patterns", filePath="a.log")["items"]
    assert (error["count"], error["firstLine"], error["endLine"]) == (1, 2, 13)
    assert (error["exception"], error["cause"]) == ("ValueError", "KeyError")


@pytest.mark.parametrize("writer", WRITERS)
def test_traces_group_by_exception_and_frame_however_they_were_written_down(crib, writer):
    crib.write("a.log", "\n".join(WRITERS[writer](each) for each in [*TRACES] * 2))
    found = crib.call("find-error-patterns", filePath="a.log")["items"]
    traced = [each for each in found if "frame" in each]
    assert [(e.get("exception"), e.get("cause"), e["frame"]) for e in traced] == [*TRACES.values()]
    assert {each["count"] for each in traced} == {2}
    # A panic is an entry of its own, so the line before it stands alone.
    assert len(found) - len(traced) == (writer not in ("bare", "json", "logfmt"))


def test_the_frame_parts_errors_and_neither_the_message_nor_the_line_number_does(crib):
    texts = [
        NODE,
        NODE.replace("'id'", "'sku'").replace(":12:", ":15:"),
        NODE.replace("total", "tax"),
    ]
    crib.write("a.log", "\n".join(map(WRITERS["dated"], texts)))
    found = crib.call("find-error-patterns", filePath="a.log")
    assert [each["count"] for each in found["items"]] == [2, 1]


def test_a_crash_below_a_quiet_line_is_not_missed(crib):
    quiet = "2025-03-04 09:15:30 INFO serving\n"
    crib.write("a.log", quiet * 3 + PYTHON + "\n" + quiet * 2 + GO)
    found = crib.call("find-error-patterns", filePath="a.log")
    assert [(each["level"], each["firstLine"]) for each in found["items"]] == [
        ("info", 3),
        ("fatal", 14),
    ]
    assert found["errors"] == 1
