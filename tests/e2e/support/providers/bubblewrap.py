import os
import shutil

from conformance import Provider


class Bubblewrap(Provider):
    def missing(self):
        if os.geteuid() != 0:
            return "needs root: in the tests' user namespace, bwrap does not appear to be root's"
        return None if shutil.which("bwrap", path="/usr/bin:/bin") else "bwrap is not installed"


PROVIDER = Bubblewrap("bubblewrap")
