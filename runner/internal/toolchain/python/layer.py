"""Makes an environment in the folder that is given. It has this Python's packages and their programs, and takes new ones itself."""

import sys

del sys.path[0]  # The project's modules must not stand in for these.

import glob
import os
import site
import sysconfig
import venv

folder = os.path.abspath(sys.argv[1])
venv.create(folder, symlinks=True)

sites = site.getsitepackages()
programs = [os.path.dirname(sys.executable), sysconfig.get_path("scripts")]
if site.ENABLE_USER_SITE:
    sites.insert(0, site.getusersitepackages())
    programs.insert(0, os.path.join(site.getuserbase(), "bin"))

for own in glob.glob(os.path.join(glob.escape(folder), "lib", "python*", "site-packages")):
    with open(os.path.join(own, "~outer.pth"), "w") as file:  # By its name, it is read last.
        file.writelines("import site; site.addsitedir(%a)\n" % outer for outer in sites)

# Each program must run with the new Python, in order to see what is installed there.
for place in programs:
    for program in glob.glob(os.path.join(glob.escape(place), "*")):
        stand_in = os.path.join(folder, "bin", os.path.basename(program))
        if os.path.lexists(stand_in) or not os.path.isfile(program) or not os.access(program, os.R_OK | os.X_OK):
            continue
        with open(program, "rb") as file:
            start = file.read(1024)
        interpreter = start.split(b"\n")[1 if start.startswith(b"#!/bin/sh\n'''exec") else 0]
        if start.startswith(b"#!") and os.fsencode(os.path.join(os.path.dirname(sys.executable), "python")) in interpreter:
            with open(stand_in, "w") as file:
                file.write("#!/bin/sh\nexec \"${0%%/*}/python\" '%s' \"$@\"\n" % program.replace("'", "'\\''"))
            os.chmod(stand_in, 0o755)
