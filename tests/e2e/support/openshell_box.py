"""A Box whose backend is the stand-in for `openshell`."""

import json

from providers.openshell import install_stand_in


def use(box, settings, **config):
    chosen = {"backend": "openshell", "backends": {"openshell": settings}}
    box.configure(json.dumps({**chosen, "autonomy": "contained", **config}))


def remote(box, **config):
    gateway, settings = install_stand_in(box)
    use(box, settings, **config)
    return gateway


def script(box, text, *flags):
    """Runs lines that the analyser cannot see."""
    box.write("script", f"#!/bin/sh\nset -e\n{text}\n", mode=0o755)
    return box.run("./script", *flags)
