from collections import Counter

import pytest

from workcrib_diff_analysis.catalog import rules

RULES = list(rules().values())
EXTENSIONS = {"python": ["py"], "javascript": ["js", "ts", "tsx"], "go": ["go"], "java": ["java"]}
IN_CODE = [rule for rule in RULES if rule.language != "any" and rule.topic != "style"]


def as_files(diff_of, text_of):
    """One diff that adds a file for each rule in each of its grammars."""
    files = {
        f"{rule.id}/{rule.example_file or 'example'}.{extension}": rule
        for rule in IN_CODE
        for extension in EXTENSIONS[rule.language]
        if not (rule.jsx and extension == "ts")
    }
    return files, "".join(diff_of(path, "", text_of(rule) + "\n") for path, rule in files.items())


def fired(crib, files, diff):
    findings = crib.items("analyze-diff", diff=diff)
    return {each["file"] for each in findings if each["rule"] == files[each["file"]].id}


def test_there_are_at_least_80_rules_for_code_over_four_languages():
    counts = Counter(rule.language for rule in IN_CODE)
    assert counts.total() >= 80
    assert min(counts[language] for language in EXTENSIONS) >= 15


def test_every_rule_for_code_fires_on_its_example(crib, diff_of):
    files, diff = as_files(diff_of, lambda rule: rule.fires_on)
    assert set(files) - fired(crib, files, diff) == set()


def test_every_rule_for_code_is_quiet_on_its_near_miss(crib, diff_of):
    files, diff = as_files(diff_of, lambda rule: rule.quiet_on)
    assert fired(crib, files, diff) == set()


@pytest.mark.parametrize("wrap", ["comment", "string"])
def test_a_comment_or_a_string_is_never_a_finding(crib, diff_of, wrap):
    def hidden(rule):
        lines = rule.fires_on.splitlines()
        if wrap == "comment":
            return "\n".join(("# " if rule.language == "python" else "// ") + x for x in lines)
        text = " ".join(lines).replace("\\", "\\\\").replace('"', '\\"')
        return f'text = "{text}";'

    _, diff = as_files(diff_of, hidden)
    assert crib.items("analyze-diff", diff=diff, minSeverity="low") == []


@pytest.mark.parametrize("rule", [r for r in RULES if r not in IN_CODE], ids=lambda rule: rule.id)
def test_every_other_rule_fires_on_its_example_and_not_on_its_near_miss(crib, rule):
    def fires(text):
        if rule.topic == "style":
            language = "python" if rule.language == "any" else rule.language
            items = crib.items("suggest-improvements", code=text, language=language)
        elif rule.topic == "change":
            items = crib.items("analyze-diff", diff=text)
        elif rule.topic == "performance":
            items = crib.items("find-bottlenecks", profilePath=crib.write(rule.example_file, text))
        else:
            items = crib.items("analyze-diff", filePath=crib.write(rule.example_file, text))
        return rule.id in {each["rule"] for each in items}

    assert fires(rule.fires_on)
    assert not fires(rule.quiet_on)


def test_the_catalog_lists_every_rule_and_explains_each(crib):
    assert [each["id"] for each in crib.read("rules://catalog")["rules"]] == list(rules())
    rule = crib.read("rules://py-eval")
    assert (rule["severity"], rule["firesOn"]) == ("high", "result = eval(expression)")
    assert all(each.reason and each.fix for each in RULES)
