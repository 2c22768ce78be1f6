"""Has Python import a project from one worktree, and never from the user's checkout or another worktree.

An editable install, or a copy that pip made, leads to those. loop-places, beside this file, says where they are.
"""

import os
import sys
from _thread import get_ident

HERE = os.path.dirname(os.path.abspath(__file__))


def read(*parts):
    with open(os.path.join(*parts), "rb") as file:
        return file.read().decode("utf-8", "replace")


def below(folder, path):
    """Returns the parts of a path within a folder, or None if it lies elsewhere."""
    if not (path + os.sep).startswith(folder + os.sep):
        return None
    return [part for part in path[len(folder):].split(os.sep) if part]


class Guard:
    """Asks the other finders for each module, and puts the worktree's twin in the place of a foreign one."""

    def __init__(self):
        outputs, self.worktree, *self.checkouts = read(HERE, "loop-places").split("\0")
        self.outputs = outputs.split()
        self.tracked = None
        self.copies = {}
        self.searching = set()

    def twin(self, path):
        """Returns where a foreign path is in the worktree, and whether it may be used if that is missing. Any other gives None."""
        path = os.path.realpath(path)
        if below(self.worktree, path) is not None or is_installed(path):
            return None
        parts = below(os.path.dirname(self.worktree), path)
        if parts and not parts[0].endswith(".loop"):
            return os.path.join(self.worktree, *parts[1:]), False
        for root in self.checkouts:
            parts = below(root, path)
            if parts is not None:
                folder = parts if os.path.isdir(path) else parts[:-1]
                return os.path.join(self.worktree, *parts), not self.is_the_projects(folder)
        return None

    def is_the_projects(self, folder):
        if self.tracked is None:
            self.tracked = set(read(HERE, "loop-folders").split("\n"))
        return not folder or "/".join(folder) in self.tracked or folder[0] in self.outputs

    def with_twins(self, folders):
        """The originals stay, since they may have the project's metadata."""
        result = []
        for folder in folders:
            found = isinstance(folder, str) and os.path.isabs(folder) and self.twin(folder)
            if found and found[0] not in result:
                result.append(found[0])
            result.append(folder)
        return result

    def find_spec(self, name, path=None, target=None):
        key = (get_ident(), name)
        if key in self.searching:  # Another finder asks all finders too.
            return None
        self.searching.add(key)
        try:
            spec = self.ask_others(name, path and self.with_twins(path), target)
        finally:
            self.searching.discard(key)
        if spec is None or not spec.has_location or not spec.origin:
            return spec
        return self.in_place_of_copy(spec) if path is None and is_installed(spec.origin) else self.in_place_of(spec)

    def ask_others(self, name, path, target):
        for finder in list(sys.meta_path):
            spec = finder is not self and hasattr(finder, "find_spec") and finder.find_spec(name, path, target)
            if spec:
                return spec
        return None

    def in_place_of(self, spec):
        found = self.twin(spec.origin)
        if not found:
            return spec
        twin, may_borrow = found
        if os.path.isfile(twin):
            from importlib.util import spec_from_file_location
            return spec_from_file_location(spec.name, twin)
        folder = os.path.dirname(twin)
        if spec.submodule_search_locations is not None:
            folder = os.path.dirname(folder)
        own = find_in(spec.name, [folder])  # A module may have become a package, or the reverse.
        if own or may_borrow:
            return own or spec
        raise missing(spec.name)

    def in_place_of_copy(self, spec):
        """A module that pip copied from the project is taken from the project."""
        site = os.path.dirname(spec.origin)
        if spec.submodule_search_locations is not None:
            site = os.path.dirname(site)
        if site not in self.copies:
            self.copies[site] = {} if below(self.worktree, os.path.realpath(site)) else self.copies_in(site)
        source = self.copies[site].get(spec.name)
        if not source:
            return self.in_place_of(spec)
        layouts = ["src", "lib", ""]
        own = find_in(spec.name, [os.path.join(self.twin(source)[0], layout) for layout in layouts])
        if not own and find_in(spec.name, [os.path.join(source, layout) for layout in layouts]):
            raise missing(spec.name)
        return own or spec

    def copies_in(self, site):
        """Returns the modules that were installed from a folder of the project, each with that folder."""
        sources = {}
        for entry in os.listdir(site) if os.path.isdir(site) else []:
            if not entry.endswith(".dist-info") or not os.path.exists(os.path.join(site, entry, "direct_url.json")):
                continue
            try:
                text = read(site, entry, "direct_url.json")
                record = read(site, entry, "RECORD")
            except OSError:
                continue
            source = unquote(text.partition('"file://')[2].partition('"')[0])
            found = os.path.isdir(source) and self.twin(source)
            if found and not found[1]:
                for line in record.splitlines():
                    sources[line.split("/")[0].split(".")[0]] = source
        return sources


def unquote(url):
    first, *rest = url.encode().split(b"%")
    return os.fsdecode(first + b"".join(bytes.fromhex(part[:2].decode()) + part[2:] for part in rest))


def is_installed(path):
    parts = path.split(os.sep)
    in_python = any(below(os.path.join(prefix, "lib"), path) for prefix in (sys.prefix, sys.base_prefix))
    return in_python or "site-packages" in parts or "dist-packages" in parts or "node_modules" in parts


def find_in(name, folders):
    """A folder that has only lost its files is no module."""
    from importlib.machinery import PathFinder
    spec = PathFinder.find_spec(name, folders)
    return spec if spec and spec.has_location else None


def missing(name):
    return ModuleNotFoundError("No module named %r" % name, name=name)


def install():
    guard = Guard()
    script = getattr(sys, "argv", [""])[0]
    found = os.path.isfile(script) and guard.twin(script)
    if found and not found[1]:  # A program of the checkout, such as the user's own agent, keeps its modules.
        return
    sys.path[:] = guard.with_twins(sys.path)
    sys.meta_path.insert(0, guard)


def run_next():
    """Runs the sitecustomize that this one hides, if there is one."""
    later = [folder for folder in sys.path if not os.path.exists(os.path.join(folder, "loop-places"))]
    spec = find_in("sitecustomize", later)
    if spec:
        from importlib.util import module_from_spec
        sys.modules[__name__] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[__name__])


install()
run_next()
