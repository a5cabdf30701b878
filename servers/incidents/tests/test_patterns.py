import csv
import itertools
import random

import pytest

NAMES = ["ada", "bo", "cy", "dee", "eli", "fay"]


def log(crib, messages, name="a.log", level="ERROR"):
    return crib.write(name, "".join(f"2025-03-04 09:15:30 {level} {each}\n" for each in messages))


def templates(crib, messages):
    found = crib.items("analyze-log-file", filePath=log(crib, messages))
    return {each["template"]: each["count"] for each in found}


@pytest.mark.parametrize(
    ("messages", "template"),
    [
        (["took 5 ms on 10.0.0.1:80", "took 1.5 sec on db.example.com:5432"], "took <*> on <*>"),
        (["cannot open /a/b.txt now", "cannot open C:\\c\\d.txt now"], "cannot open <*> now"),
        (["dropped shards 1, 2, 3", "dropped shards 4"], "dropped shards <*>"),
        (["login refused user=ada", 'login refused user="b c"'], "login refused user=<*>"),
        (["no table 'cart' here", "no table 'stock' here"], "no table <*> here"),
        ([f"{name} left the room" for name in NAMES], "<*> left the room"),
        (
            [f"moved {n} to the team {n[::-1]}x today" for n in NAMES],
            "moved <*> to the team <*> today",
        ),
    ],
)
def test_messages_that_differ_in_values_share_a_template(crib, messages, template):
    assert templates(crib, messages) == {template: len(messages)}


def test_messages_that_tell_of_different_events_stay_apart(crib):
    verbs = ["started", "stopped", "failed", "succeeded", "is-up"]
    assert len(templates(crib, [f"the nightly backup {verb}" for verb in verbs])) == 5


def test_the_csv_gives_every_entry_its_templates_id(crib):
    log(crib, ["paid 1", "lost 2\n  a second line", "paid 3"])
    found = crib.call("analyze-log-file", filePath="a.log", outputFilePath="out.csv")
    assert [(e["templateId"], e["template"]) for e in found["items"]] == [
        (1, "paid <*>"),
        (2, "lost <*>"),
    ]
    assert (crib.folder / "out.csv").read_text() == "line,templateId\n1,1\n2,2\n4,1\n"
    assert "exists" in crib.error("analyze-log-file", filePath="a.log", outputFilePath="out.csv")
    itself = {"outputFilePath": "a.log", "overwrite": True}
    assert "the log itself" in crib.error("analyze-log-file", filePath="a.log", **itself)


def test_a_baseline_leaves_what_is_new(crib):
    log(crib, ["mail 1 bounced", "no seat for ada"], "good.log")
    log(crib, ["mail 2 bounced"] * 3 + ["no seat for bo", "pool is empty", "pool is empty", "odd"])
    found = crib.call("find-error-patterns", filePath="a.log", baselinePath="good.log", minCount=2)
    assert [(each["template"], each["count"]) for each in found["items"]] == [("pool is empty", 2)]
    assert found["known"][0] == {"template": "mail <*> bounced", "count": 3, "baselineCount": 1}
    assert (found["knownTotal"], found["notes"]) == (2, ["Patterns below minCount: 1."])


def test_a_burst_of_errors_is_a_spike_and_steady_noise_is_none(crib):
    chance = random.Random(1)

    def spikes(burst):
        lines = [
            f"2025-03-04 09:{minute:02}:00 {level} x\n"
            for minute in range(60)
            for level in ["INFO"] * chance.randint(80, 120)
            + ["ERROR"] * (burst if burst and minute in (20, 21) else chance.randint(0, 4))
        ]
        return crib.call("analyze-log-file", filePath=crib.write("a.log", "".join(lines)))["spikes"]

    assert spikes(0) == []
    [spike] = spikes(30)
    assert (spike["of"], spike["count"]) == ("errors", 60)
    assert (spike["start"], spike["end"]) == ("2025-03-04T09:20:00Z", "2025-03-04T09:22:00Z")


@pytest.mark.parametrize(
    "message",
    [
        "password: {}",
        "login password={} refused",
        "cannot reach postgres://app:{}@db/shop",
        "sent Authorization: Bearer {}",
        'bad body {{"api_key": "{}"}}',
        "x" * 240 + " token={}",
        "key\n-----BEGIN PRIVATE" + " KEY-----\n" + "{0}{0}{0}\n" + "-----END PRIVATE KEY-----",
    ],
)
def test_no_reply_quotes_a_secret(crib, message):
    secret = "Zq" + "WvXkTrLmNpHsJgYuQwRtKx"
    log(crib, [message.format(secret)])
    for tool in ("analyze-log-file", "find-error-patterns", "tail-log"):
        assert secret[:5] not in str(crib.call(tool, filePath="a.log"))
    assert crib.call("tail-log", filePath="a.log", filter=secret[:5])["lines"] == []


def test_a_key_whose_lines_are_entries_of_their_own_is_not_quoted(crib):
    lines = ["-----BEGIN PRIVATE" + " KEY-----", "ZqWvXkTr" * 8, "-----END PRIVATE KEY-----"]
    crib.write("a.log", "\n".join(lines))
    for tool in ("analyze-log-file", "tail-log"):
        assert "ZqWvX" not in str(crib.call(tool, filePath="a.log"))


def test_thousands_of_names_end_in_one_template_with_every_entry_in_the_csv(crib):
    names = ["".join(each) for each in itertools.product("ghjkmpqrsvwxz", repeat=4)]
    log(crib, [f"basket of {name} was left behind" for name in names * 2])
    found = crib.call("analyze-log-file", filePath="a.log", outputFilePath="out.csv")
    assert [(e["template"], e["count"]) for e in found["items"]] == [
        ("basket of <*> was left behind", 2 * 13**4)
    ]
    with (crib.folder / "out.csv").open() as file:
        assert [row["templateId"] for row in csv.DictReader(file)] == ["1"] * 2 * 13**4


def test_a_line_of_2_mb_does_no_harm(crib):
    log(crib, ["first", "huge " + "[x=" * 700_000, "last"])
    assert crib.call("analyze-log-file", filePath="a.log")["entries"] == 3
    assert crib.call("find-error-patterns", filePath="a.log")["total"] == 3
    assert [len(each) for each in crib.call("tail-log", filePath="a.log")["lines"]] == [
        31,
        2000,
        30,
    ]
