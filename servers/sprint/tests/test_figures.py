"""Random sprints, played through the tools and on a whiteboard that knows nothing of timelines."""

import random
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta

import pytest

MONDAYS = {1: date(2025, 3, 3), 2: date(2025, 3, 10), 3: date(2025, 3, 17)}
NAMES = ("committed", "added", "removed", "reestimated", "total", "completed", "carriedOver")


@dataclass
class Card:
    points: int
    sprint: int | None = None
    done: bool = False
    credited: bool = False


class Whiteboard:
    """Three one-week sprints. `steps` is what the team did: a time, a tool and its arguments."""

    def __init__(self, seed):
        self.chance = random.Random(seed)
        self.cards, self.steps, self.figures, self.days = {}, [], {}, {}
        for sprint, monday in MONDAYS.items():
            self.play(sprint, monday)

    def inside(self, sprint):
        return {key: card for key, card in self.cards.items() if card.sprint == sprint}

    def points(self, sprint, done=(True, False)):
        return sum(card.points for card in self.inside(sprint).values() if card.done in done)

    def create(self, time, sprint):
        self.cards[len(self.cards) + 1] = card = Card(self.chance.choice([1, 2, 3, 5, 8]), sprint)
        fields = {"title": "Work", "storyPoints": card.points, "sprintId": sprint}
        self.steps.append((time, "create-story", fields))
        return card

    def play(self, sprint, monday):
        for _ in range(3):
            self.create(f"{monday}T08:00", sprint)
        self.steps.append(
            (f"{monday}T09:00", "update-sprint", {"sprintId": sprint, "status": "active"})
        )
        self.figures[sprint] = tally = Counter(committed=self.points(sprint))
        self.days[sprint], gone = [], set()
        for day in (monday + timedelta(n) for n in range(5)):
            for hour in (10, 13, 16):
                self.act(f"{day}T{hour}:00", sprint, tally, gone)
            self.days[sprint].append((self.points(sprint), self.points(sprint, [False])))

        tally.update(total=self.points(sprint), carriedOver=self.points(sprint, [False]))
        target = self.chance.choice([sprint + 1, sprint + 1, None]) if sprint < 3 else None
        for card in self.inside(sprint).values():
            if card.done:
                tally["completed"] += 0 if card.credited else card.points
                card.credited = True
            else:
                card.sprint = target
        closing = {"sprintId": sprint, "status": "completed", "carryOverTo": target}
        self.steps.append((f"{day}T17:00", "update-sprint", closing))

    def act(self, time, sprint, tally, gone):
        key = self.chance.choice([each for each in self.cards if each not in gone] or [None])
        card, roll = self.cards.get(key), self.chance.random()
        if not card or roll < 0.15:
            tally["added"] += self.create(time, sprint).points
            return
        if card.sprint != sprint:  # from the backlog, or reopened from an earlier sprint
            card.sprint, card.done = sprint, False
            tally["added"] += card.points
            edit = {"sprintId": sprint, "status": "in_progress"}
        elif roll < 0.25:
            card.sprint = None
            gone.add(key)
            tally["removed"] += card.points
            edit = {"toBacklog": True}
        elif roll < 0.5:
            more = self.chance.choice([n for n in (-2, 1, 5) if card.points + n > 0])
            card.points += more
            tally["reestimated"] += more
            edit = {"storyPoints": card.points}
        else:
            card.done = not card.done
            edit = {"status": "done" if card.done else "in_progress"}
        self.steps.append((time, "update-story", {"storyIds": [key], **edit}))


def live(crib, steps, chance):
    for time, tool, arguments in steps:
        crib.at(time)
        crib.call(tool, **arguments)


def afterwards(crib, steps, chance):
    for time, tool, arguments in steps:
        crib.call(tool, **arguments, at=time)


def from_memory(crib, steps, chance):
    """Nobody recalls when a sprint was closed."""
    for time, tool, arguments in steps:
        crib.call(tool, **arguments, at=None if arguments.get("status") == "completed" else time)


def with_slips(crib, steps, chance):
    """The running sprint is closed by mistake and reopened, or its start is corrected."""
    running = None
    for step in steps:
        live(crib, [step], chance)
        _, tool, arguments = step
        if tool == "update-sprint":
            running = arguments["sprintId"] if arguments["status"] == "active" else None
        if running and (roll := chance.random()) < 0.1:
            target = running + 1 if running < 3 else None
            crib.call("update-sprint", sprintId=running, status="completed", carryOverTo=target)
            crib.call("update-sprint", sprintId=running, status="active")
        elif running and roll < 0.2:
            start = f"{MONDAYS[running]}T{chance.choice(['07:00', '08:30'])}"
            crib.call("update-sprint", sprintId=running, status="active", at=start)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("enter", [live, afterwards, from_memory, with_slips])
def test_the_figures_are_the_whiteboards_however_they_were_entered(crib, enter, seed):
    board = Whiteboard(f"{enter.__name__} {seed}")
    crib.at("2025-03-01" if enter in (live, with_slips) else "2025-06-01")
    for sprint, monday in MONDAYS.items():
        crib.call(
            "create-sprint", name=f"S{sprint}", startDate=monday, endDate=monday + timedelta(4)
        )
    enter(crib, board.steps, board.chance)
    crib.at("2025-06-02")
    crib.call("update-story", storyIds=list(board.cards), storyPoints=40, status="todo")

    for sprint, expected in board.figures.items():
        found = crib.call("get-sprint", sprintId=sprint)
        assert {n: found[f"{n}Points"] for n in NAMES} == {n: expected[n] for n in NAMES}
    velocity = [each["completedPoints"] for each in crib.call("calculate-velocity")["sprints"]]
    assert velocity == [each["completed"] for each in board.figures.values()]
    days = crib.call("generate-burndown", sprintId=seed % 3 + 1)["days"]
    assert [(day["scope"], day["remaining"]) for day in days] == board.days[seed % 3 + 1]
