"""Python loads this before every program. It has unittest record a run, and costs other programs next to nothing."""

import os
import sys


class UnittestFinder:
    """Patches unittest once a program has imported it."""

    def find_spec(self, name, path=None, target=None):
        if name != "unittest":
            return None
        import importlib.machinery

        spec = importlib.machinery.PathFinder.find_spec(name)
        if spec is None or spec.loader is None:
            return spec
        execute = spec.loader.exec_module

        def execute_and_patch(module):
            execute(module)
            if module.__name__ == name:
                hook.patch(module)

        spec.loader.exec_module = execute_and_patch
        return spec


def load_shadowed():
    """Loads the sitecustomize that this one stands before, if there is one."""
    import importlib.machinery

    here = os.path.dirname(os.path.abspath(__file__))
    place = [os.path.abspath(folder) for folder in sys.path].index(here)
    spec = importlib.machinery.PathFinder.find_spec(__name__, sys.path[place + 1:])
    if spec is None or spec.loader is None:
        return
    import importlib.util

    sys.modules[__name__] = importlib.util.module_from_spec(spec)
    own = sys.path.pop(place)  # That one may look for others in turn, and must not find this one again.
    try:
        spec.loader.exec_module(sys.modules[__name__])
    finally:
        sys.path.insert(place, own)


if sys.version_info[0] >= 3:
    try:
        load_shadowed()
    finally:
        if os.environ.get("LOOP_CALLS"):
            import loop_unittest as hook

            hook.watch_crashes()
            if "unittest" in sys.modules:
                hook.patch(sys.modules["unittest"])
            else:
                sys.meta_path.insert(0, UnittestFinder())
