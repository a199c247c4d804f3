"""A worker process. The order matters: warm up, fork the server, and only then load secrets."""

import contextlib
import gc
import json
import os
import shutil
import signal
import tempfile
from pathlib import Path

from qkv_grader.engine.framing import Disconnected
from qkv_grader.engine.inside.settings import Settings
from qkv_grader.engine.inside.warm import warm_up
from qkv_grader.engine.launch import Launcher
from qkv_grader.engine.wire import channel_on_standard_streams
from qkv_grader.errors import UserError


def main() -> None:
    # Ctrl+C reaches the whole process group. The parent decides, and closes the channel.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    channel = channel_on_standard_streams()
    scratch = tempfile.mkdtemp(prefix="qkv-scratch-")
    try:
        with contextlib.suppress(Disconnected):
            order = json.loads(channel.receive_bytes())
            settings = Settings(**order["settings"], scratch=os.path.realpath(scratch))
            # Imports leave little garbage, and looking for it takes a tenth of their time.
            gc.disable()
            warm_up(settings.imports)
            launcher = Launcher(settings, channel)

            from qkv_grader.engine.judge import serve_jobs

            gc.freeze()
            # Syntax trees and trials are many, and nearly all are freed without the collector.
            gc.set_threshold(20_000)
            gc.enable()
            try:
                serve_jobs(channel, launcher, Path(order["course"]), order["assignments"])
            except UserError as error:
                channel.send_json({"unusable": str(error)})
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    # Unloading torch takes half a second, and saves nothing.
    os._exit(0)


if __name__ == "__main__":
    main()
