"""`ragate serve`."""

import os
import socket
from importlib.util import find_spec
from pathlib import Path

import click

from gate.cli.session import optional_spec, spec_option
from gate.errors import RagateError

_EXTRA = ("fastapi", "fastapi_offline", "uvicorn")
_GRACE_SECONDS = 5


@click.command("serve")
@spec_option
@click.option("--port", type=click.IntRange(0, 65535), default=8000, show_default=True, help="0 picks a free one.")
@click.option("--host", default="127.0.0.1", show_default=True, help="Any but a loopback address needs a token.")
@click.option("--allow-host", "names", multiple=True, metavar="NAME", help="A name that clients reach the server by.")
@click.option(
    "--max-body-mb", type=click.IntRange(1, 500), default=20, show_default=True, help="The largest request or upload."
)
def command(spec_path: Path, port: int, host: str, names: tuple[str, ...], max_body_mb: int) -> None:
    """Browse the history, upload datasets, and answer POST /evaluate.

    It uses the spec's judge, or the keyless one where there is no spec. It never runs the spec's app.
    With RAGATE_SERVE_TOKEN set, every request must carry that token.
    """
    if missing := [name for name in _EXTRA if find_spec(name) is None]:
        problem = f"`ragate serve` needs packages that are not installed ({', '.join(missing)})"
        raise RagateError(problem, fix='install ragate with its [serve] extra: pip install ".[serve]" in its folder')
    import uvicorn

    from gate.server import TOKEN_VARIABLE, Access, create_app

    access = Access.for_host(host, names, os.environ.get(TOKEN_VARIABLE))
    spec = optional_spec(spec_path)
    app = create_app(spec, dict(os.environ), access, max_body_mb=max_body_mb)
    config = uvicorn.Config(app, log_level="warning", ws="none", timeout_graceful_shutdown=_GRACE_SECONDS)
    with _listen(host, port) as listener:
        address = f"http://{f'[{host}]' if ':' in host else host}:{listener.getsockname()[1]}"
        click.echo(f"Serving {spec.path or 'this folder, with the keyless judge,'} at {address}  (Ctrl-C stops it)")
        if access.token:
            click.echo(f"A browser will ask for a password: give the value of {TOKEN_VARIABLE}, with any user name.")
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    """Opens the port before the server starts, so that one in use gets a plain message and port 0 can be printed."""
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise RagateError(
            f"cannot listen on {host} port {port} ({reason})", fix="choose another --port or --host"
        ) from error
