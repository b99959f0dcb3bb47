import shutil

from conformance import Provider


class Bubblewrap(Provider):
    def missing(self):
        return None if shutil.which("bwrap", path="/usr/bin:/bin") else "bwrap is not installed"


PROVIDER = Bubblewrap("bubblewrap")
