"""Programs that tests start, wait for and stop."""

import itertools
import os
import socket
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.forks import launch

ROOT = Path(__file__).parents[2]
WORLDVIEW = str(Path(sys.executable).with_name("worldview"))
# In an environment that is installed already: a test must not install into it again.
MAKE = ["make", "-s", f"VENV={sys.prefix}", *(f"-o{sys.prefix}/.installed{each}" for each in ("", "-dev"))]
# Below those that the system hands out, which another server could be given while a program is starting.
# Each process counts from a place of its own.
_PORTS = itertools.count(10_000 + os.getpid() * 997 % 20_000)


def free_port():
    while True:
        with suppress(OSError), socket.create_server(("127.0.0.1", next(_PORTS))) as listener:
            return listener.getsockname()[1]


def until(condition, seconds=60):
    """The condition's first true value."""
    began = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, f"still false after {seconds} s"
        # Asking often takes the processor from the work that is waited for.
        time.sleep(min(0.05 + waited / 10, 0.25))
    return value


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def environment(**settings):
    """This process's environment without the developer's own settings, and with the given ones."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("WORLDVIEW_")}
    return inherited | {f"WORLDVIEW_{name.upper()}": str(value) for name, value in settings.items()}


@contextmanager
def started(command, port, log, env=None, seconds=60, *, fresh=True):
    """A process that has begun to listen on `port`. Only `worldview` can be other than `fresh`."""
    process = launch(command, env, log.parent, log, log, fresh=fresh)
    try:
        until(lambda: listening(port) or process.poll() is not None, seconds)
        assert process.poll() is None, log.read_text()
        yield process
    finally:
        process.terminate()
        try:
            process.wait(40)
        finally:
            process.kill()
