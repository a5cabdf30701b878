"""The log on stderr, which hosts keep in files."""

import logging
import traceback

from workcrib_core.errors import masked


def _mask(record: logging.LogRecord) -> bool:
    # A library's exception often quotes the value that it failed on.
    trace = traceback.format_exception(*record.exc_info) if record.exc_info else []
    record.msg = masked(f"{record.getMessage()}\n{''.join(trace)}".rstrip())
    record.args = record.exc_info = None
    return True


logger = logging.getLogger("workcrib")
logger.addFilter(_mask)
