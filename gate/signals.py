"""Stopping on Ctrl-C and SIGTERM in one way, so that child processes and temporary files are always cleared away."""

import signal
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from types import FrameType

_Handler = Callable[[int, FrameType | None], object]
_PATIENCE_SECONDS = 4


class Terminated(KeyboardInterrupt):
    """The process got SIGTERM. It is an interrupt, so whatever cleans up after Ctrl-C cleans up after it too."""


def exit_code(interrupt: BaseException) -> int:
    """Gives the code that a shell reports for a program which this signal ended."""
    return 128 + (signal.SIGTERM if isinstance(interrupt, Terminated) else signal.SIGINT)


@contextmanager
def interruptible() -> Iterator[None]:
    """Makes SIGTERM act like Ctrl-C, and raises `Terminated` once the work has unwound.

    The signal is passed on as SIGINT, which asyncio turns into cancelling its tasks. SIGINT gets Python's usual
    handler for that, because a background job starts with the signal ignored. Cancelling waits for the next `await`, so
    code that is still busy some seconds later is interrupted where it stands.
    """
    terminated = False
    alarm = ExitStack()

    def terminate(*_: object) -> None:
        nonlocal terminated
        if not terminated and hasattr(signal, "SIGALRM"):
            alarm.enter_context(_handling({signal.SIGALRM: signal.default_int_handler}))
            alarm.callback(signal.alarm, 0)
            signal.alarm(_PATIENCE_SECONDS)
        terminated = True
        signal.raise_signal(signal.SIGINT)

    try:
        with alarm, _handling({signal.SIGINT: signal.default_int_handler, signal.SIGTERM: terminate}):
            yield
    except KeyboardInterrupt:
        if terminated:
            raise Terminated from None
        raise


@contextmanager
def cleaning_up_on_sigterm() -> Iterator[None]:
    """For a call inside another program: if SIGTERM would kill it outright, the work unwinds before it does."""
    if signal.getsignal(signal.SIGTERM) is not signal.SIG_DFL:
        yield  # the program handles the signal itself
        return
    try:
        with interruptible():
            yield
    except Terminated:
        signal.raise_signal(signal.SIGTERM)
        raise


@contextmanager
def signals_deferred() -> Iterator[None]:
    """Holds back Ctrl-C and SIGTERM until the block ends.

    Start a child process in this block and register its cleanup there too, so that no signal falls between the two.
    A signal mask would not do, because the child would inherit it.
    """
    received: list[int] = []
    heeded = [number for number in (signal.SIGINT, signal.SIGTERM) if callable(signal.getsignal(number))]
    try:
        with _handling(dict.fromkeys(heeded, lambda number, _: received.append(number))):
            yield
    finally:
        for number in received:
            signal.raise_signal(number)


@contextmanager
def _handling(handlers: Mapping[signal.Signals, _Handler]) -> Iterator[None]:
    """Installs the handlers for the block. Off the main thread it does nothing, as no signal interrupts code there."""
    with ExitStack() as restore:
        if threading.current_thread() is threading.main_thread():
            for number, handler in handlers.items():
                restore.callback(signal.signal, number, signal.signal(number, handler))
        yield
