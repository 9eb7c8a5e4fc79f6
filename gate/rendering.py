"""The Jinja environment over the templates that ship with ragate."""

import zlib
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from jinja2 import FileSystemBytecodeCache, PackageLoader, StrictUndefined
from jinja2.bccache import Bucket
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
        bytecode_cache=_compiled_templates(options),
        **options,
    )


class _CompiledTemplates(FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def _compiled_templates(options: Mapping[str, Any]) -> _CompiledTemplates | None:
    """Keeps compiled templates in a private temporary folder, if there is one, and apart for each set of options."""
    settings = sorted((name, getattr(value, "__name__", value)) for name, value in options.items())
    with suppress(OSError, RuntimeError):
        return _CompiledTemplates(pattern=f"ragate-{VERSION}-{zlib.crc32(repr(settings).encode())}-%s")
    return None
