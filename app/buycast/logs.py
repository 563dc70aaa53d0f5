"""Logs as lines of JSON. They name routes, models and jobs, and never keys or customers."""

import logging
import traceback

import orjson

from buycast.times import format_time, now

log = logging.getLogger("buycast")


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {"time": format_time(now()), "level": record.levelname.lower(), "message": record.getMessage()}
        if record.exc_info and record.exc_info[0]:
            # An exception's own message may quote the data, so only its type and place are kept.
            line |= {
                "error": record.exc_info[0].__name__,
                "trace": "".join(traceback.format_tb(record.exc_info[2])),
            }
        return orjson.dumps(line | getattr(record, "fields", {}), default=str).decode()


def event(message: str, **fields: object) -> None:
    log.info(message, extra={"fields": fields})


def configure_logs(level: int | str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    log.setLevel(level)
