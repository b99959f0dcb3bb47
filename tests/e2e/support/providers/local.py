"""`local` needs nothing but the kernel."""

from conformance import Provider

PROVIDER = Provider("local")
