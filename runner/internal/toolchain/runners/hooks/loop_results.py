"""A pytest plugin that records a run."""

import pytest

import loop_call

# This is taken before pytest captures the output.
output = loop_call.shared_output()


class Recorder:
    def __init__(self, call):
        self.call = call

    def note(self, report):
        self.call.note(
            root=self.root,
            node=report.nodeid,
            source=report.location[0],
            when=report.when,
            outcome=report.outcome,
            text=report.longreprtext if report.failed else "",
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self, config):
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True

    def pytest_collectreport(self, report):
        if not report.passed:
            self.note(report)

    def pytest_runtest_logreport(self, report):
        if report.when == "call" or not report.passed:
            self.note(report)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self, session):
        self.call.end(int(session.exitstatus))
        if self.call.goes_on:
            session.exitstatus = 0


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config):
    calls = loop_call.take_calls()
    options = early_config.known_args_namespace
    if not calls or any(getattr(options, name, None) for name in ("help", "version", "collectonly", "markers", "showfixtures")):
        return
    early_config.pluginmanager.register(Recorder(loop_call.Call(calls, "pytest", output)))
