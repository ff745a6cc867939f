"""`worldview` processes that are forked from one which has loaded the product already.

Loading is most of what a short process costs. A fork is a process like any other, with its own arguments,
environment, signals and exit status, but it cannot show a missing import or a fault of loading.
"""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path


class Template:
    """The running template.py. It is started for the first request."""

    def __init__(self, env):
        self._env = env
        self._process = None
        self._lock = threading.Lock()

    def ask(self, **request):
        with self._lock:
            self._process = self._process or subprocess.Popen(
                # -P keeps this folder's modules from hiding the standard library's.
                [sys.executable, "-P", Path(__file__).with_name("template.py")],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                env=self._env,
                text=True,
            )
            print(json.dumps(request, default=str), file=self._process.stdin, flush=True)
            answer = self._process.stdout.readline()
        assert answer, "template.py has ended: its error is on standard error"
        return json.loads(answer)

    def close(self):
        if self._process:
            self._process.communicate()


class Fork:
    """What the tests use of `subprocess.Popen`."""

    def __init__(self, template, command, env, cwd, streams):
        self.args, self.returncode, self._template = command, None, template
        self.pid = template.ask(command=command, env=env, cwd=cwd, streams=streams)

    def poll(self):
        if self.returncode is None:
            self.returncode = self._template.ask(poll=self.pid)
        return self.returncode

    def wait(self, timeout=None):
        began = time.monotonic()
        while self.poll() is None:
            if timeout is not None and time.monotonic() - began > timeout:
                raise subprocess.TimeoutExpired(self.args, timeout)
            time.sleep(0.02)
        return self.returncode

    def send_signal(self, number):
        # Until a poll has seen it end, its id cannot pass to another process.
        if self.poll() is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)


_templates = []


@contextmanager
def forking(env):
    """Outside this block, as in the benchmarks, `launch` starts every process afresh."""
    _templates.append(Template(env))
    try:
        yield
    finally:
        _templates.pop().close()


def launch(command, env, cwd, stdout, stderr, stdin=os.devnull, *, fresh=False):
    """A `worldview` process that appends to those files. A `fresh` one loads the product for itself."""
    with Path(stdin).open("rb") as typed, stdout.open("ab") as output, stderr.open("ab") as errors:
        # On macOS, the system's libraries do not survive a fork.
        if fresh or not _templates or sys.platform != "linux":
            return subprocess.Popen(command, stdin=typed, stdout=output, stderr=errors, env=env, cwd=cwd)
        return Fork(_templates[-1], command, env, cwd, [stdin, stdout, stderr])
