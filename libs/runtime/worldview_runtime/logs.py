"""Logging as one JSON object a line, on standard error, from our code and from our libraries alike."""

import logging
import sys
import traceback

import structlog
from structlog.typing import EventDict, Processor, WrappedLogger

from worldview_core.errors import UnavailableError, full_disk


def configure_logs(level: str) -> None:
    shared: list[Processor] = [
        structlog.stdlib.add_log_level,
        structlog.stdlib.add_logger_name,
        structlog.processors.TimeStamper(fmt="iso", utc=True),
        _frames_without_message,
    ]
    structlog.configure(
        processors=[
            structlog.stdlib.filter_by_level,
            *shared,
            structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
        ],
        logger_factory=structlog.stdlib.LoggerFactory(),
        wrapper_class=structlog.stdlib.BoundLogger,
    )
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(
        structlog.stdlib.ProcessorFormatter(
            foreign_pre_chain=shared, processor=structlog.processors.JSONRenderer()
        )
    )
    # Libraries stay at warnings whatever the level: their debug output holds request bodies.
    logging.basicConfig(handlers=[handler], level=max(logging.WARNING, _number(level)), force=True)
    logging.getLogger("worldview").setLevel(_number(level))
    # DBOS adds a plain-text handler of its own to a logger that has none.
    logging.getLogger("dbos").addHandler(logging.NullHandler())


def logger(name: str) -> structlog.stdlib.BoundLogger:
    return structlog.stdlib.get_logger(f"worldview.{name}")


def _number(level: str) -> int:
    return logging.getLevelNamesMapping()[level.upper()]


def _frames_without_message(_logger: WrappedLogger, _method: str, event: EventDict) -> EventDict:
    """Log an exception's type and frames but not its text, which may quote an answer or a secret.

    Our own words for an outage or a full disk can quote neither, so they are given as the cause.
    """
    given = event.pop("exc_info", None)
    if given:
        error = given[1] if isinstance(given, tuple) else sys.exception() if given is True else given
        if error is not None:
            frames = traceback.extract_tb(error.__traceback__)
            event["exception"] = type(error).__name__
            if isinstance(outage := full_disk(error) or error, UnavailableError):
                event["cause"] = str(outage)
            event["frames"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
    return event
