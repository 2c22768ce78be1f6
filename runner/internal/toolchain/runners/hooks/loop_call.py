"""Records one run of a Python test runner in a folder under $LOOP_CALLS."""

import atexit
import os
import sys


def shared_output():
    """Returns a copy of the output's descriptor. It is None if errors go elsewhere, since a program then reads one stream alone."""
    try:
        return os.dup(1) if os.path.sameopenfile(1, 2) else None
    except OSError:
        return None


def take_calls():
    """Returns $LOOP_CALLS and unsets it, since what the tests themselves run is no result of the project's."""
    plugins = [name for name in os.environ.pop("PYTEST_PLUGINS", "").split(",") if name and name != "loop_results"]
    if plugins:
        os.environ["PYTEST_PLUGINS"] = ",".join(plugins)
    return os.environ.pop("LOOP_CALLS", None)


def append(file, text):
    with open(file, "a", encoding="utf-8") as stream:
        stream.write(text + "\n")


class Call:
    def __init__(self, calls, runner, output):
        self.pid = os.getpid()
        self.output = output
        self.label = os.environ.get("LOOP_MARK", "")
        # Then a failure that is on record must not keep the command's later steps from running.
        self.goes_on = bool(os.environ.get("LOOP_GO_ON"))
        name = "%s.%d" % (runner, self.pid)
        self.folder = os.path.join(calls, name)
        os.mkdir(self.folder)
        self.write("dir", os.getcwd())
        append(os.path.join(calls, "order"), name)
        self.mark("begins")
        atexit.register(self.mark, "ends")

    def write(self, name, text):
        append(os.path.join(self.folder, name), text)

    def note(self, **fields):
        import json  # Every Python program loads this file, and few get here.

        self.write("out", json.dumps(fields))

    def end(self, status):
        with open(os.path.join(self.folder, "status"), "w", encoding="utf-8") as file:
            file.write(str(status))

    def mark(self, word):
        """Tells loop which part of the output is the runner's."""
        if self.output is None or os.getpid() != self.pid:
            return
        try:
            sys.stdout.flush()
            os.write(self.output, ("%s %s\n" % (self.label, word)).encode())
        except (OSError, ValueError):  # A test has closed the stream.
            pass
