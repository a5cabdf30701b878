"""What the tools ask of a CI service."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from typing import ClassVar

from workcrib_core import UserError
from workcrib_core.errors import shortened
from workcrib_formats.junit import Case
from workcrib_pipelines.models import STATUS_OF, Action, Job, Run, Status
from workcrib_pipelines.services.api import Api

MAX_JOBS = 2000


@dataclass(frozen=True)
class Results:
    """The tests of one artifact or job."""

    place: str  # the same for a rerun, and another for each leg of a matrix
    source: str  # for people
    cases: list[Case]


class Service(ABC):
    # The service's words to ask for, for each status. Rare ones are met among the latest runs.
    filters: ClassVar[dict[Status, tuple[str, ...]]]

    def __init__(self, api: Api, repo: str) -> None:
        self.api = api
        self.repo = repo
        self.notes: list[str] = []  # what could not be read, for the reply

    @abstractmethod
    def runs(
        self, most: int, branch: str | None, workflow: str | None = None, word: str | None = None
    ) -> tuple[list[Run], int]:
        """The latest runs, whose status is the service's `word`, and how many there are."""

    @abstractmethod
    def run(self, run_id: int, attempt: int | None = None) -> Run: ...

    def timed(self, runs: list[Run]) -> list[Run]:
        """The runs with their durations, where a list lacks them."""
        return runs

    @abstractmethod
    def jobs(self, run_id: int, attempt: int | None = None, *, retried: bool = False) -> list[Job]:
        """The jobs of the latest attempt, or with `retried` of every attempt."""

    @abstractmethod
    def log(self, job: Job) -> bytes: ...

    @abstractmethod
    def results(self, run_id: int, named: str | None = None) -> list[Results]:
        """The latest results of each artifact or job whose name holds `named`."""

    @abstractmethod
    def all_results(self, run_id: int, jobs: list[Job]) -> list[Results]:
        """The results of every attempt that are still kept."""

    @abstractmethod
    def control(self, run: Run, action: Action) -> str:
        """Ask for the action, and say what will happen."""

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Around code that picks an answer apart."""
        try:
            yield
        except (LookupError, TypeError, ValueError, AttributeError) as error:
            host = self.api.host
            raise UserError(
                f"The answer is not what {host.title}'s API gives ({type(error).__name__}). "
                f"Check the setting {host.kind}_url."
            ) from None

    def text(self, value: str | None, most: int = 200) -> str | None:
        return shortened(self.api.clean(value), most) if value else None

    def time(self, value: str | None) -> datetime | None:
        return self.api.call.local(datetime.fromisoformat(value)) if value else None


def status_of(word: str | None) -> tuple[Status, str | None]:
    """Our status, and the service's word where it says more."""
    status = STATUS_OF.get(word or "queued", "waiting")
    return status, None if word in (status, "failure", "canceled", "in_progress") else word
