import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workcrib_core.errors import UserError
from workcrib_formats import jsonc

CONFIG = """\
// editor settings
{
\t"url": "http://a.example/*x*/,]", /* kept */
\t"servers": {
\t\t"old": {"command": "x"} // mine
\t},
}
"""


def test_comments_and_trailing_commas_are_read_but_not_inside_strings():
    assert jsonc.loads("\ufeff" + CONFIG) == {
        "url": "http://a.example/*x*/,]",
        "servers": {"old": {"command": "x"}},
    }


@pytest.mark.parametrize("broken", ['"a" 1}', '"a": [,]}', '"a": 1 /* open', '"a": "open', ",}"])
def test_an_error_gives_the_line(broken):
    with pytest.raises(UserError, match=r"mcp\.json is not valid JSON at line 3"):
        jsonc.loads("{ /* one\ntwo */\n" + broken, "mcp.json")


def test_deep_nesting_is_refused():
    with pytest.raises(UserError, match="nested too deeply"):
        jsonc.loads("[" * 200_000)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_is_read_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "a.json").write_text('{"é": 1,}', encoding)
    assert jsonc.read(tmp_path / "a.json") == {"é": 1}


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_a_new_member_follows_the_layout_and_its_removal_restores_every_byte(newline):
    before = CONFIG.replace("\n", newline)
    after = jsonc.set_member(before, ["servers", "new"], {"command": "y"})
    added = '}, // mine\n\t\t"new": {\n\t\t\t"command": "y"\n\t\t}'
    assert after == CONFIG.replace("} // mine", added).replace("\n", newline)
    assert jsonc.remove_member(after, ["servers", "new"]) == before


def test_replacing_a_value_touches_nothing_else():
    assert jsonc.set_member(CONFIG, ["servers", "old", "command"], "z") == CONFIG.replace(
        '"x"', '"z"'
    )
    assert jsonc.set_member(CONFIG, ["servers", "old"], {"command": "x"}) == CONFIG


@pytest.mark.parametrize(("text", "kept"), [("", ""), ("// note", "// note\n"), ("{}\n", "")])
def test_missing_objects_are_added(text, kept):
    assert jsonc.set_member(text, ["a", "b"], 1) == kept + '{\n  "a": {\n    "b": 1\n  }\n}\n'


def test_a_value_in_the_way_is_not_overwritten():
    with pytest.raises(UserError, match="must have an object at `url`"):
        jsonc.set_member(CONFIG, ["url", "host"], 1)


def test_removal_takes_every_copy_of_a_key_and_ignores_a_missing_one():
    assert jsonc.remove_member('{"a": 1, "b": 2, "a": 3}', ["a"]) == '{ "b": 2}'
    assert jsonc.remove_member(CONFIG, ["url", "host"]) == CONFIG


KEYS = st.text('ab/"*,', max_size=2)
VALUES = st.recursive(
    st.integers() | KEYS, lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner), max_leaves=5
)


@given(st.dictionaries(KEYS, VALUES), KEYS, VALUES, st.sampled_from([None, 0, 4]))
def test_edits_agree_with_the_same_edits_of_a_dict(data, key, value, indent):
    text = json.dumps(data, indent=indent).replace("\n", " // }, \n")
    changed = jsonc.set_member(text, [key], value)
    assert jsonc.loads(changed) == data | {key: value}
    assert changed.count("// }") >= text.count("// }") or key in data
    data.pop(key, None)
    assert jsonc.loads(jsonc.remove_member(changed, [key])) == data
