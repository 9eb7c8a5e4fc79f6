"""Makes the user's app runnable from the action, and gives the files that it writes back to the runner's user."""

import os
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from gate.action.packages import install_requirements
from gate.action.ports import Address, default_gateway, forwarded, local_address
from gate.action.step import Step
from gate.errors import CaseError, MissingSecretError, RagateError
from gate.judges import open_judge
from gate.pipeline import Job
from gate.targets import app_environment, check_secrets
from gate.targets.http import startup_seconds
from gate.targets.placeholders import fill_text

_ROUTES_VARIABLE = "RAGATE_ROUTES"
"""Names the container's routing table. Only the image sets it, since nothing is forwarded on the runner itself."""
_CLOCK_SLACK = 1  # a file's times come from a coarser clock than ours


@contextmanager
def prepare_app(step: Step, job: Job) -> Iterator[Job]:
    """Installs the app's packages, forwards the ports that it needs, and yields the job that uses them."""
    _check_secrets(job)  # first, so that a fork is skipped at once and not after an install
    with ExitStack() as stack:
        if step.inputs.requirements:
            # On the mount that holds uv's cache, so that packages are linked from it and not copied.
            folder = tempfile.TemporaryDirectory(prefix="ragate-", dir=_runner_temp(step))
            scratch = Path(stack.enter_context(folder))
            path = step.workspace / step.inputs.requirements
            job = _with_environment(job, install_requirements(path, scratch, app_environment(step.env), step.log.text))
        if routes := step.env.get(_ROUTES_VARIABLE):
            _forward_ports(step, job, default_gateway(Path(routes)), stack)
        yield job


def _runner_temp(step: Step) -> str | None:
    """Returns the runner's temporary folder, which an older runner does not mount."""
    folder = step.env.get("RUNNER_TEMP", "")
    return folder if folder and Path(folder).is_dir() else None


def _check_secrets(job: Job) -> None:
    if job.spec.target:
        check_secrets(job.spec.target, job.env)
    try:
        open_judge(job.spec.judge, job.env, allow_fallback=job.allow_fallback)  # it connects only when it is asked
    except MissingSecretError as error:
        fix = "pass it under the step's `env:`; `fallback: local` serves only forks and Dependabot"
        raise MissingSecretError(error.problem, fix=fix) from error


def _with_environment(job: Job, environment: Path) -> Job:
    """Activates the environment for the job. It replaces the spec's `interpreter`, which names one on a laptop."""
    scripts = environment / "bin"
    python = str(scripts / "python")
    path = os.pathsep.join([str(scripts), job.env.get("PATH", os.defpath)])
    env = {**job.env, "PATH": path, "VIRTUAL_ENV": str(environment), "RAGATE_PYTHON": python}
    target = job.spec.target and job.spec.target.replace(interpreter=python)
    return replace(job, spec=job.spec.replace(target=target), env=env)


def _forward_ports(step: Step, job: Job, gateway: str | None, stack: ExitStack) -> None:
    spec = job.spec
    if spec.target and spec.target.http and not spec.target.http.start:
        wait_seconds = startup_seconds(spec.target)
        for address in _local_addresses(job, spec.target.http.url, spec.target.http.ready):
            stack.enter_context(forwarded(address, gateway, wait_seconds))
    for address in _local_addresses(job, spec.judge.address(job.env)):
        try:
            stack.enter_context(forwarded(address, gateway, wait_seconds=0))
        except RagateError as error:  # the baseline may hold every finding, and then no judge is needed
            step.log.annotate("warning", f"The judge is out of reach: {error}.")


def _local_addresses(job: Job, *urls: str | None) -> Iterator[Address]:
    for url in filter(None, urls):
        # A case's fields can only stand after the host and the port.
        with suppress(MissingSecretError, CaseError):
            if address := local_address(fill_text(url.partition("{{")[0], {"question": ""}, job.env)):
                yield address


@contextmanager
def restoring_ownership(folders: Sequence[Path]) -> Iterator[None]:
    """Gives the files that root creates during the block to their folder's owner, however the block ends.

    Root's files would break the next checkout on a self-hosted runner.
    """
    started = time.time() - _CLOCK_SLACK
    try:
        yield
    finally:
        if os.geteuid() == 0:
            for folder in folders:
                with suppress(OSError):
                    _chown_new_files(folder, started)


def _chown_new_files(folder: Path, since: float) -> None:
    owner = folder.stat()
    if owner.st_uid == 0:
        return
    for _, folders, files, parent in os.fwalk(folder):
        for name in (*folders, *files):
            with suppress(OSError):
                entry = os.stat(name, dir_fd=parent, follow_symlinks=False)
                if entry.st_uid == 0 and entry.st_ctime >= since:
                    os.chown(name, owner.st_uid, owner.st_gid, dir_fd=parent, follow_symlinks=False)
