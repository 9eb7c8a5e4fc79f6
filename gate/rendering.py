"""The Jinja environment over the templates that ship with ragate."""

from typing import Any

from jinja2 import FileSystemBytecodeCache, PackageLoader, StrictUndefined
from jinja2.sandbox import ImmutableSandboxedEnvironment

from gate.version import VERSION


def environment(**options: Any) -> ImmutableSandboxedEnvironment:
    """Makes a sandbox that loads `templates/`."""
    return ImmutableSandboxedEnvironment(
        loader=PackageLoader("gate.templates", ""),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        optimized=False,  # a template is rendered once, which folding its constants would not repay
        bytecode_cache=FileSystemBytecodeCache(pattern=f"ragate-{VERSION}-%s"),  # in the user's own temporary folder
        **options,
    )
