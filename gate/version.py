"""The version of ragate."""

VERSION = "0.3.0"
