"""Records a run of unittest, or of a runner that is built on it, such as Django's. Its notes are those of the pytest plugin."""

import os
import sys

import loop_call

NO_TESTS = 5

call = None
running = False


def begin():
    """Returns this process's call, or None if it is part of another runner's."""
    global call
    if call is None and os.environ.get("LOOP_CALLS"):
        call = loop_call.Call(loop_call.take_calls(), "unittest", loop_call.shared_output())
    return call


def patch(unittest):
    run_suite = unittest.BaseTestSuite.__call__

    def run_and_record(suite, result, *args, **kwargs):
        global running
        if running or not begin():
            return run_suite(suite, result, *args, **kwargs)
        recorder = Recorder(unittest, suite)
        recorder.listen(result)
        result.failfast = suite.failfast = False
        running = True
        try:
            returned = run_suite(suite, result, *args, **kwargs)
        finally:
            running = False
        call.end(int(recorder.failed) if recorder.tests else NO_TESTS)
        if call.goes_on:
            for name in ("failures", "errors", "unexpectedSuccesses"):
                setattr(result, name, Uncounted(getattr(result, name, [])))
        return returned

    unittest.BaseTestSuite.__call__ = run_and_record
    narrow(unittest.TestLoader)


class Uncounted(list):
    """Holds failures that are still printed, but that no longer make a run unsuccessful."""

    def __len__(self):
        return 0


def narrow(loader):
    """Has discovery find just the files that are among $LOOP_TEST_FILES."""
    names = os.environ.get("LOOP_TEST_FILES", "").split("|")
    wanted = [os.path.realpath(os.path.join(os.environ.get("LOOP_ROOT", ""), name)) for name in names if name]
    if not any(path.endswith(".py") or os.path.isdir(path) for path in wanted):
        return
    matches, discover = loader._match_path, loader.discover
    found = set()

    def matches_and_is_wanted(self, name, file, pattern):
        is_match = matches(self, name, file, pattern)
        if running or not is_match:
            return is_match
        file = os.path.realpath(file)
        if file in found or not any((file + os.sep).startswith(path + os.sep) for path in wanted):
            return False
        found.add(file)
        return True

    def discover_all_wanted(self, *args, **kwargs):
        suite = discover(self, *args, **kwargs)
        if running or self._loading_packages:  # A test or a load_tests has called it.
            return suite
        # Discovery does not go into a new folder that is no package.
        for file in wanted:
            if file.endswith(".py") and file not in found and os.path.isfile(file):
                suite.addTests(discover(type(self)(), os.path.dirname(file), os.path.basename(file), import_root(file)))
        return suite

    loader._match_path = matches_and_is_wanted
    loader.discover = discover_all_wanted


def import_root(file):
    folder = os.path.dirname(file)
    while folder != os.path.dirname(folder) and os.path.isfile(os.path.join(folder, "__init__.py")):
        folder = os.path.dirname(folder)
    return folder


def watch_crashes():
    """Records an exception that ends a run of tests before it comes to them."""
    show = sys.excepthook

    def record_and_show(*error):
        if call is None and runs_tests() and begin():
            call.note(when="start", outcome="failed", text=describe(error))
            call.end(1)
        show(*error)

    sys.excepthook = record_and_show


def runs_tests():
    program = sys.argv[0]
    if program.endswith(" -m unittest"):
        return True
    if os.path.basename(program) in ("manage.py", "django-admin"):
        return sys.argv[1:2] == ["test"]
    if "test" not in program.lower():
        return False
    try:
        with open(program, "rb") as file:
            return b"unittest.main(" in file.read()
    except OSError:
        return False


def describe(error):
    import traceback

    return "".join(traceback.format_exception(*error)) if error else ""


def file_of(cls):
    file = getattr(sys.modules.get(cls.__module__), "__file__", None)
    return os.path.abspath(file) if file else cls.__module__


def is_the_projects(file):
    root = os.path.realpath(os.environ.get("LOOP_ROOT", "."))
    return file.startswith(root + os.sep) and "site-packages" not in file.split(os.sep)


def place_of(test):
    """Returns the fields of a note that say which test it is about."""
    import inspect

    cls = type(test)
    method = getattr(test, "_testMethodName", None)
    if not method or not is_the_projects(file_of(cls)):  # Such as a doctest.
        return {"node": "unittest::" + test.id(), "source": "unittest"}
    owner = next((base for base in cls.__mro__ if method in vars(base)), cls)
    # A library may make several tests of one function, and name them after it.
    code = getattr(inspect.unwrap(getattr(cls, method, None)), "__code__", None)
    function = code.co_name if code and method.startswith(code.co_name) else method
    return {"node": "::".join([file_of(cls), cls.__name__, method]), "source": file_of(owner), "function": function}


class Recorder:
    def __init__(self, unittest, suite):
        self.unittest = unittest
        self.failed = False
        self.tests = [(type(test), place_of(test)) for test in self.flatten(suite)]

    def flatten(self, suite):
        for test in suite:
            if isinstance(test, self.unittest.BaseTestSuite):
                yield from self.flatten(test)
            elif isinstance(test, self.unittest.TestCase):
                yield test

    def listen(self, result):
        listeners = {
            "addSuccess": lambda test: self.note(test, "passed"),
            "addFailure": lambda test, err: self.note(test, "failed", err),
            "addError": lambda test, err: self.note(test, "failed", err),
            "addSkip": lambda test, reason: self.note(test, "skipped"),
            "addExpectedFailure": lambda test, err: self.note(test, "skipped"),
            "addUnexpectedSuccess": lambda test: self.note(test, "failed"),
            "addSubTest": lambda test, subtest, err: self.note(test, "failed" if err else "passed", err),
        }
        for name, listener in listeners.items():
            if hasattr(result, name):
                setattr(result, name, self.before(getattr(result, name), listener))

    @staticmethod
    def before(method, listener):
        count = listener.__code__.co_argcount

        def listen_and_call(*args, **kwargs):
            listener(*(args + (None,) * count)[:count])
            return method(*args, **kwargs)

        return listen_and_call

    def note(self, test, outcome, error=None):
        self.failed = self.failed or outcome == "failed"
        text = describe(error)
        if type(test).__name__ == "_FailedTest":
            call.note(when="collect", outcome=outcome, text=text)
            return
        for place in self.places(test):
            call.note(when="call", outcome=outcome, text=text, **place)

    def places(self, test):
        if type(test).__name__ == "_SubTest":
            return [place_of(test.test_case)]
        if isinstance(test, self.unittest.TestCase):
            return [place_of(test)]
        # What befalls "setUpClass (module.Class)" or "setUpModule (module)" befalls each of their tests.
        group = test.id().partition("(")[2].rstrip(")")
        return [place for cls, place in self.tests if group in (cls.__module__, cls.__module__ + "." + cls.__qualname__)]
