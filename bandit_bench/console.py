"""Where messages go: progress and tables to standard output, and warnings to standard error."""

import logging
import sys


def speak(quiet: bool = False) -> None:
    output, errors = logging.StreamHandler(sys.stdout), logging.StreamHandler(sys.stderr)
    output.addFilter(lambda record: record.levelno < logging.WARNING)
    errors.setLevel(logging.WARNING)
    logger = logging.getLogger("bandit_bench")
    logger.handlers, logger.propagate = [output, errors], False
    logger.setLevel(logging.WARNING if quiet else logging.INFO)
