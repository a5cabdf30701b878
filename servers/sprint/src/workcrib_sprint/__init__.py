"""Planning work and measuring its flow."""

from workcrib_core import Server, lazy_submodules

server = Server(
    "sprint",
    __name__,
    about="Plans sprints and stories, and measures their flow from recorded history. "
    "Give `at` when a change happened earlier than now.",
    projects=True,
)

__getattr__ = lazy_submodules(__name__)
