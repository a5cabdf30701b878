import random
from datetime import date, timedelta

import pytest

from workcrib_sprint.cycle_time import percentile
from workcrib_sprint.simulation import days_needed


@pytest.fixture
def steady(crib):
    """Two points were finished on each working day of the four weeks before Monday 31 March."""
    days = [date(2025, 3, 3) + timedelta(n) for n in range(28)]
    rows = [f"K-{n},Old,Done,{day} 15:00,2" for n, day in enumerate(days) if day.weekday() < 5]
    crib.write("a.csv", "\n".join(["Issue key,Summary,Status,Resolved,Story Points", *rows]))
    crib.at("2025-03-31T08:00")
    crib.call("import-backlog", filePath="a.csv")
    return crib


@pytest.mark.store
def test_a_steady_team_finishes_when_arithmetic_says(steady):
    result = steady.call("forecast-completion", remainingPoints=14, byDate="2025-04-07")
    assert result["p50"] == result["p95"] == "2025-04-08"  # the seventh working day
    assert result["probability"] == 0
    assert (result["sampleDays"], result["sampleStories"]) == (20, 20)
    assert (result["windowStart"], result["windowEnd"]) == ("2025-03-03", "2025-03-28")


def test_an_unestimated_story_counts_as_a_usual_one(steady):
    steady.call("create-story", title="A", storyPoints=4, labels=["launch"])
    steady.call("create-story", title="B", labels=["launch"])
    result = steady.call("forecast-completion", label="launch", byDate="2025-04-02")
    assert (result["remaining"], result["p85"], result["probability"]) == (6, "2025-04-02", 1)


def test_a_sprint_is_forecast_from_its_first_day_and_not_once_it_is_closed(steady):
    steady.call("create-sprint", name="Next", startDate="2025-04-14", endDate="2025-04-18")
    steady.call("create-story", title="A", storyPoints=12, sprintId=1)
    result = steady.call("forecast-completion", sprintId=1)
    assert (result["p85"], result["probability"]) == ("2025-04-21", 0)
    steady.at("2025-04-18T17:00")
    steady.call("update-sprint", sprintId=1, status="completed")
    result = steady.call("forecast-completion", sprintId=1)
    assert (result["p85"], result["probability"]) == (None, None)


def test_a_thin_history_gives_no_dates(crib):
    result = crib.call("forecast-completion", remainingPoints=10)
    assert result["p85"] is None
    assert "too thin" in result["basis"]


def test_the_p85_date_holds_80_to_90_percent_of_the_time():
    """Simulated teams differ in pace, history, work left and whether they finish in bursts."""
    chance, held, teams = random.Random(1), 0, 400
    for _ in range(teams):
        rate, bursty = chance.uniform(0.3, 3), chance.random() < 0.5

        def output(day, rate=rate, bursty=bursty):
            pace = rate * ((3 if day % 10 >= 8 else 0.5) if bursty else 1)
            stories = sum(chance.random() < pace / 20 for _ in range(20))
            return sum(chance.choices([1, 2, 3, 5, 8, 13], [3, 5, 6, 4, 2, 1], k=stories))

        day = chance.randint(20, 64)
        history = [output(each) for each in range(day)]
        remaining = rate * chance.uniform(30, 160)
        promised = percentile(days_needed(history, remaining), 0.85)
        held += sum(output(day + n) for n in range(int(min(promised, 780)))) >= remaining
    assert 0.8 <= held / teams <= 0.9, held / teams
