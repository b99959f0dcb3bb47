"""Mirror mode, for real."""

import contextlib

from conformance import Provider


class Mirror(Provider):
    @contextlib.contextmanager
    def provide(self, box):
        yield {"mode": "mirror"}

    def leftovers(self, box):
        return list(box.root.glob("**/scratch/*/mirror"))


PROVIDER = Mirror("openshell")
