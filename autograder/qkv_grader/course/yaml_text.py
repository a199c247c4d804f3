"""YAML as people save it. Every value stays text, so `no`, `007` and `23:59` mean what they say."""

import re
from pathlib import Path
from typing import Any

import yaml

from qkv_grader.decoding import Decoded, decode
from qkv_grader.errors import UserError

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000
MAX_DEPTH = 20

Location = tuple[str | int, ...]


class YamlDocument:
    """The data of a file, and the line on which each key stands."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: dict[Location, int] = {}
        self._values = 0
        self.saved = _read_text(path)
        self._text = self.saved.text
        text = self._text.replace("\u00a0", " ").replace("\u3000", "  ")
        text = re.sub(r"\r\n?", "\n", text)
        # YAML forbids tabs as indentation only, but PyYAML trips on them anywhere.
        for number, line in enumerate(text.split("\n"), 1):
            if re.match(r" *\t\s*[^\s#]", line):
                raise self._error(number, "it is indented with a tab. Use spaces.")
        text = text.replace("\t", " ")
        try:
            node = yaml.compose(text, yaml.BaseLoader)
        except yaml.MarkedYAMLError as error:
            raise self._syntax_error(error, text) from None
        except (yaml.YAMLError, RecursionError):
            raise UserError(f"{path} is not YAML text. Save it as plain text in UTF-8.") from None
        self._root: Any = node
        self.data: Any = self._read(node, ()) if node else None

    def line_of(self, location: Location) -> int | None:
        prefixes = (location[:length] for length in range(len(location), 0, -1))
        return next((self._lines[prefix] for prefix in prefixes if prefix in self._lines), None)

    def with_entry(self, list_key: str, key: str, value: str) -> bytes:
        """The file with `key: value` at the end of a top-level list, and otherwise as it is."""
        node = next(child for name, child in self._root.value if name.value == list_key)
        lines = re.findall(r"[^\r\n]*(?:\r\n?|\n|\Z)", self._text)
        entry = f"{key}: '{value}'" if value == "null" else f"{key}: {value}"
        if node.flow_style:
            last = node.value[-1].end_mark if node.value else None
            at = (last or node.start_mark).line
            column = last.column if last else node.start_mark.column + 1
            column = _column_as_typed(lines[at], column)
            lines[at] = f"{lines[at][:column]}{', ' * bool(last)}{{{entry}}}{lines[at][column:]}"
        else:
            newline = found[0] if (found := re.search(r"\r\n?|\n", self._text)) else "\n"
            indent = " " * node.start_mark.column
            at = node.end_mark.line + bool(node.end_mark.index == self._root.end_mark.index)
            at = min(at, len(lines))
            # Comments at the margin introduce the next key. Indented ones belong to the last entry.
            while re.match(r"\s*$|#|\.\.\.", lines[at - 1]):
                at -= 1
            before = "" if lines[at - 1].endswith(("\r", "\n")) else newline
            lines.insert(at, f"{before}{indent}- {entry}{newline}")
        try:
            return self.saved.byte_order_mark + "".join(lines).encode(self.saved.encoding)
        except UnicodeEncodeError:
            raise UserError(f"{self.path} cannot hold {value!r}. Save it as UTF-8.") from None

    def _read(self, node: yaml.Node, location: Location) -> Any:
        self._values += 1
        if self._values > MAX_VALUES or len(location) > MAX_DEPTH:
            raise UserError(f"{self.path} is nested too deeply, or repeats an anchor too often.")
        if isinstance(node, yaml.MappingNode):
            return self._read_mapping(node, location)
        if isinstance(node, yaml.SequenceNode):
            for index, child in enumerate(node.value):
                self._lines[(*location, index)] = child.start_mark.line + 1
            return [self._read(child, (*location, i)) for i, child in enumerate(node.value)]
        is_plain = isinstance(node, yaml.ScalarNode) and not node.style
        return None if is_plain and node.value in ("", "~", "null") else node.value.strip()

    def _read_mapping(self, node: yaml.MappingNode, location: Location) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, value_node in node.value:
            key, line = key_node.value, key_node.start_mark.line + 1
            if not isinstance(key, str):
                raise self._error(line, "a key must be a single word. Write `key: value`.")
            if key in own:
                first = self._lines[(*location, key)]
                raise self._error(line, f"`{key}` is already set on line {first}. Keep only one.")
            self._lines[(*location, key)] = line
            value = self._read(value_node, (*location, key))
            if key == "<<" and isinstance(value, dict):
                merged |= value
            else:
                own[key] = value
        return merged | own

    def _syntax_error(self, error: yaml.MarkedYAMLError, text: str) -> UserError:
        unfinished = re.search("simple key|quoted scalar|flow", error.context or "")
        mark = (error.context_mark if unfinished else error.problem_mark) or error.problem_mark
        lines = text.split("\n")
        index = min(mark.line if mark else 0, len(lines) - 1)
        # A key with no space after its colon is noticed only on the line that follows it.
        for near in (index, max(index - 1, 0)):
            if re.match(r"[\s-]*[\w-]+(:\S|：)", lines[near]):
                fix = "needs a plain colon and a space after its key, as in `key: value`."
                return self._error(near + 1, f"`{lines[near].strip()[:80]}` {fix}")
        return self._error(
            index + 1,
            f"`{lines[index].strip()[:80]}` is not valid YAML here ({error.problem}). Write "
            "`key: value`, line it up with its neighbours, and close every quote and bracket.",
        )

    def _error(self, line: int, message: str) -> UserError:
        return UserError(f"{self.path}, line {line}: {message}")


def _column_as_typed(line: str, column: int) -> int:
    """The parser saw each full-width space as two."""
    return next(at for at in range(len(line) + 1) if at + line[:at].count("\u3000") >= column)


def _read_text(path: Path) -> Decoded:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None
    if len(content) > MAX_BYTES:
        raise UserError(f"{path} is larger than 1 MB, which is too large for a course's settings.")
    if (saved := decode(content)).lost_bytes:
        raise UserError(f"{path} is in an unknown encoding. Save it as UTF-8.")
    return saved
