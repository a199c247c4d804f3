"""Settings that save each command time. They are for a process that is ours to set up."""

import atexit
import gc
import sys


def lighten() -> None:
    # Jupyter installs this optional part of jsonschema, whose import builds 39 parsers. It
    # checks IRIs, which no notebook or gradebook has.
    sys.modules.setdefault("rfc3987_syntax", None)  # type: ignore[arg-type]
    # Modules, syntax trees and trials are many, and nearly all live on or are freed at once.
    gc.set_threshold(20_000)
    # The last collection would go through every library's objects, just before the process ends.
    atexit.register(gc.freeze)
