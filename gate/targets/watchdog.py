"""A script that runs one program, and ends it and all its descendants when ragate says so or is gone.

Usage: watchdog.py LIFELINE PROGRAM [ARGUMENT...]. LIFELINE is a pipe from ragate: the first byte starts the program,
a "T" sends it SIGTERM, and any other byte, or the pipe's end, kills it. The system closes the pipe even when ragate
dies of SIGKILL.
"""

import contextlib
import ctypes
import os
import signal
import sys
import threading
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36
_CANNOT_RUN = 127


def main(lifeline: int, command: list[str]) -> int:
    os.set_inheritable(lifeline, False)
    if not os.read(lifeline, 1):
        return 1
    if sys.platform == "linux":  # descendants that leave the process group then come to us instead of to init
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    try:
        program = os.posix_spawnp(command[0], command, os.environ, setpgroup=0, setsigdef=[signal.SIGPIPE])
    except OSError as error:
        sys.stderr.write(f"{command[0]}: {error.strerror}\n")
        return _CANNOT_RUN
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: _kill(program))
    threading.Thread(target=_kill_when_cut, args=(lifeline, program), daemon=True).start()
    code = _wait_for(program)
    _kill(program)
    while orphans := _children():
        for orphan in orphans:
            _kill(orphan)
            os.waitpid(orphan, 0)
    return code if code >= 0 else 128 - code


def _kill_when_cut(lifeline: int, program: int) -> None:
    while os.read(lifeline, 1) == b"T":
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(program, signal.SIGTERM)
    _kill(program)


def _kill(child: int) -> None:
    for send in (os.killpg, os.kill):
        with contextlib.suppress(ProcessLookupError, PermissionError):
            send(child, signal.SIGKILL)


def _wait_for(program: int) -> int:
    while True:
        ended, status = os.wait()
        if ended == program:
            return os.waitstatus_to_exitcode(status)


def _children() -> list[int]:
    """Lists this process's children on Linux. Elsewhere only the process group can be reached."""
    children = []
    for stat in Path("/proc").glob("[0-9]*/stat") if _has_children() else ():
        with contextlib.suppress(OSError):  # it ended while we looked
            if int(stat.read_bytes().rpartition(b")")[2].split()[1]) == os.getpid():
                children.append(int(stat.parent.name))
    return children


def _has_children() -> bool:
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
