"""The suite's probes are shell scripts, which a native Windows process cannot be."""

from conformance import Provider


class Windows(Provider):
    def missing(self):
        return "it runs only Windows programs: `./dev cross windows` has these cases, under Wine"


PROVIDER = Windows("windows")
