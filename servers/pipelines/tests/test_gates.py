import pytest
import sqlalchemy as sa

from workcrib_contracts.views import pipelines as views
from workcrib_core import Call, dispatch
from workcrib_core.store.tables import events
from workcrib_pipelines import server


def define(crib, *rules, name="Release"):
    checks = [dict(zip(("metric", "operator", "threshold"), r.split(), strict=True)) for r in rules]
    return crib.call("define-gate", name=name, checks=checks)["id"]


def lcov(covered, total):
    lines = "".join(f"DA:{n + 1},{int(n < covered)}\n" for n in range(total))
    return f"SF:cart.py\n{lines}end_of_record\n"


def test_a_gate_takes_its_metrics_from_real_reports(crib, junit):
    gate = define(crib, "line_coverage >= 57", "Pass-Rate >= 60", "failures == 0", "bugs < 3")
    verdict = crib.call(
        "evaluate-gate",
        gateId=gate,
        metrics={"Bugs": 2},
        junitPath=crib.write("j.xml", junit(a="pass", b="pass", c="error", d="skipped")),
        coveragePath=crib.write("lcov.info", lcov(57, 100)),
    )
    results = [(check["actual"], check["passed"]) for check in verdict["checks"]]
    assert results == [(57, True), (66.67, True), (1, False), (2, True)]
    assert (verdict["passed"], verdict["reason"]) == (False, "failures is 1, not == 0")


def test_each_operator_at_its_threshold(crib):
    gate = define(crib, *(f"n {operator} 5" for operator in (">=", "<=", "==", ">", "<", "!=")))
    checks = crib.call("evaluate-gate", gateId=gate, metrics={"n": 5})["checks"]
    assert [check["passed"] for check in checks] == [True] * 3 + [False] * 3


def test_a_near_miss_is_not_rounded_up_to_the_threshold(crib):
    gate = define(crib, "coverage >= 80")
    verdict = crib.call("evaluate-gate", gateId=gate, metrics={"coverage": 79.996})
    assert verdict["reason"] == "coverage is 79.996, not >= 80"


def test_a_missing_metric_fails_and_so_does_a_report_in_which_nothing_ran(crib, junit):
    gate = define(crib, "failed == 0", "bugs != 1")
    path = crib.write("j.xml", junit(a="skipped"))
    verdict = crib.call("evaluate-gate", gateId=gate, junitPath=path, metrics={"bug": 0})
    assert verdict["reason"] == "failed is missing; bugs is missing"
    assert "Did you mean bug?" in verdict["notes"][1]


def test_a_failed_gate_is_a_reply_that_did_not_pass(crib):
    gate = define(crib, "bugs == 0")
    for bugs, passed in ((0, True), (1, False)):
        arguments = {"gateId": gate, "metrics": {"bugs": bugs}}
        reply = dispatch.call_tool(crib.context, server, "evaluate-gate", arguments)
        assert (reply.is_error, reply.passed) == (False, passed)


def test_bad_input_records_nothing(crib):
    gate = define(crib, "coverage >= 80")
    path = crib.write("lcov.info", lcov(1, 2))
    claim = {"coverage": 99}
    assert "gives 50" in crib.error("evaluate-gate", gateId=gate, coveragePath=path, metrics=claim)
    assert "well-formed" in crib.error("evaluate-gate", gateId=gate, junitPath=path)
    assert "1 (Release)" in crib.error("evaluate-gate", gateId=9)
    assert "give checks" in crib.error("define-gate", name="Other")
    assert crib.call("list-gates", gateId=gate)["total"] == 0


@pytest.mark.store
def test_history_keeps_the_checks_of_its_time(crib):
    crib.at("2025-03-14T09:00")
    gate = define(crib, "coverage >= 80")
    crib.call("evaluate-gate", gateId=gate, metrics={"coverage": 70}, label="1.0.0")
    crib.call("evaluate-gate", gateId=gate, metrics={"lineCoverage": 85, "bugs": 2})
    assert define(crib, "coverage >= 80") == gate
    assert crib.read("gates://latest")["gates"][0]["passed"] is True
    assert define(crib, "coverage >= 90", name="release") == gate
    assert crib.items("list-gates")[0]["passed"] is None

    history = crib.items("list-gates", gateId=gate)
    assert [(each["passed"], each["checks"][0]["threshold"]) for each in history] == [
        (True, 80),
        (False, 80),
    ]
    assert crib.read(f"gate://{gate}")["history"] == history
    with Call(crib.context) as call:
        types = call.db.scalars(sa.select(events.c.type).order_by(events.c.id)).all()
        assert types == ["gate.defined", "gate.failed", "gate.passed", "gate.defined"]
        assert call.db.execute(sa.select(views.gates)).one().passed is None
        assert {row.label for row in call.db.execute(sa.select(views.evaluations))} == {
            "1.0.0",
            None,
        }
        measured = {
            (row.metric, row.value) for row in call.db.execute(sa.select(views.measurements))
        }
        assert measured == {("coverage", 70), ("coverage", 85), ("bugs", 2)}


@pytest.mark.store
def test_an_archived_gate_can_be_restored(crib):
    gate = define(crib, "bugs == 0")
    crib.call("define-gate", name="Release", archived=True)
    assert (crib.items("list-gates"), len(crib.items("list-gates", archived=True))) == ([], 1)
    assert "archived" in crib.error("evaluate-gate", gateId=gate)
    assert crib.call("define-gate", name="Release")["checks"][0]["metric"] == "bugs"
    assert crib.call("evaluate-gate", gateId=gate, metrics={"bugs": 0})["passed"]


def test_the_prompts_carry_their_arguments(crib):
    assert "runId 13000000001" in crib.prompt("fix-build", runId=13_000_000_001)
    assert "rollback" in crib.prompt("release-check", version="1.4.0", environment="production")
