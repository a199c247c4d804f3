"""The stop button, during a check."""

import contextlib
from collections.abc import Iterator

from qkv.language import tr
from qkv.running.calls import describe_failure


class Stopped(KeyboardInterrupt):
    """Still an interrupt, so that the cells waiting behind the check do not run either."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows these lines in place of a traceback."""
        return str(self).split("\n")


@contextlib.contextmanager
def stopping_briefly() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as interrupt:
        place = describe_failure(interrupt)
        if not place.code:
            raise Stopped(tr("Stopped before the check had finished. Run it again.")) from None
        where = tr("Stopped at line {line} of the cell that defines `{name}`:")
        advice = tr("If it had been running for long, look there for a loop that never ends.")
        where = where.format(line=place.line, name=place.function)
        raise Stopped(f"{where}\n    {place.code}\n{advice}") from None
