import asyncio
import os
import sys
import threading

from gate.targets.process import Launch, Process

CHATTY = "import sys\nfor n in range(3000): print('step', n, 'x' * 60, file=sys.stderr)\nprint('reply')"


def test_a_reply_does_not_wait_for_the_prints_to_be_shown(tmp_path):
    replied, shown = threading.Event(), []

    def log(line):
        shown.append((line.split()[1], replied.wait(20)))
        replied.set()

    async def run():
        process = Process(Launch.of(None, tmp_path, os.environ, log, None), lambda line: replied.set())
        await process.start([sys.executable, "-c", CHATTY])
        await process.stop(grace=60)

    asyncio.run(run())
    assert shown == [(str(n), True) for n in range(3000)]
