import contextlib

import e2b_standin
from conformance import Provider


class E2B(Provider):
    def missing(self):
        return e2b_standin.missing()

    @contextlib.contextmanager
    def provide(self, box):
        with e2b_standin.StandIn() as self.service:
            box.env.update(self.service.env)
            yield {}

    def leftovers(self, box):
        """The session's sandbox stays, idle."""
        machines = self.service.alive()
        return [m.id for m in machines if m.processes or (m.home / ".bailiff").exists()]


PROVIDER = E2B("e2b")
