"""The version of the keyless judge's rules, which is part of its fingerprints."""

from gate.records.base import digest

RULES_VERSION = 3
"""Raise this with any change that can alter a finding, then run `make golden`. A test fails until both are done."""

# Release 0.1.0 stored this digest for these rules and this stemmer, so its baselines and caches match it.
_RELEASED = {(1, "3.2.1"): "09c20194dfca71d0b1a048bd23f12b61"}


def rules_digest() -> str:
    """Identifies the rules and weights, together with the installed stemmer, whose releases change some stems."""
    from importlib.metadata import version

    versions = (RULES_VERSION, version("snowballstemmer"))
    return _RELEASED.get(versions) or digest(*versions)
