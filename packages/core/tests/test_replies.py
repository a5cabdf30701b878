import json
from copy import deepcopy

from hypothesis import given
from hypothesis import strategies as st

from workcrib_core import Call, Model, Page, Paging, replies
from workcrib_core.dispatch import INTERNAL_ERROR, call_tool
from workcrib_core.models import Report
from workcrib_testkit.crib import text_of


class Whole(Model):
    text: str
    unknown: int | None
    absent: int | None = None


def test_a_page_ends_early_and_its_cursor_loses_nothing(crib, server):
    lines = [f"{n} {'é' * 300}" for n in range(150)]

    @server.reads
    def list_lines(call: Call, paging: Paging) -> Page[str]:
        """List."""
        return Page[str](items=paging.of(lines), total=len(lines))

    assert 5 < len(crib.call("list-lines", limit=100)["items"]) < 14
    assert crib.items("list-lines") == lines
    assert "nextCursor" in crib.error("list-lines", cursor="bogus")


def test_a_cut_is_named_and_a_whole_is_never_cut(crib, server):
    def text(call: Call, length: int) -> Whole:
        """Give."""
        return Whole(text="x" * length, unknown=None)

    server.reads(more="Try get-whole.")(text)
    text.__name__ = "get_whole"
    server.reads(whole=True)(text)

    cut = crib.call("text", length=20_000)
    assert cut["leftOut"] == f"text shows {len(cut['text']):,} of 20,000 characters. Try get-whole."
    assert len(cut["text"]) > 7000
    result = crib.result("get-whole", length=20_000)
    assert result.structured_content == {"text": "x" * 20_000, "unknown": None}
    assert json.loads(text_of(result)) == result.structured_content
    assert "a reply holds 64,000" in crib.error("get-whole", length=70_000)


def test_a_report_is_sent_as_its_markdown(crib, server):
    @server.reads
    def report(call: Call) -> Report:
        """Report."""
        return Report(markdown="# Week\n\nAll well.")

    assert text_of(crib.result("report")) == "# Week\n\nAll well."


def test_a_bug_is_logged_and_its_trace_withheld(crib, server, caplog):
    @server.reads
    def broken(call: Call) -> Report:
        """Break."""
        raise KeyError("private detail")

    reply = call_tool(crib.context, server, "broken", {})
    assert (reply.is_error, reply.text) == (True, INTERNAL_ERROR)
    assert "private detail" in caplog.text


texts = st.builds(str.__mul__, st.sampled_from(["a", "é", "😀", '"\n']), st.integers(0, 6000))
lists = st.builds(lambda item, n: [deepcopy(item) for _ in range(n)], texts, st.integers(0, 60))
records = st.fixed_dictionaries({"name": texts, "parts": lists})


@given(st.lists(records, max_size=8), lists, st.booleans())
def test_anything_is_made_to_fit_and_every_cut_is_owned_up_to(items, others, paged):
    data = {"items": items, "total": len(items), "others": others}
    before = deepcopy(data)
    replies.fit(data, 0 if paged else None, "More.")
    assert replies.size(data) <= replies.TEXT_LIMIT
    assert data["total"] == before["total"]
    assert data == before or "leftOut" in data or "nextCursor" in data
    assert data["others"] == before["others"] or "leftOut" in data
