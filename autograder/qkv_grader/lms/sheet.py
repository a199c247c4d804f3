"""CSV as spreadsheets save it. A sheet is written back unchanged but for the cells that are set."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from qkv_grader.decoding import decode
from qkv_grader.errors import UserError

MAX_BYTES = 50 * 2**20
HEADER_WITHIN_ROWS = 30
DELIMITERS = ",;\t|"
WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
NAME_THE_ENCODING = (
    "Give the right one with --encoding, as in `--encoding cp932`, or save it as UTF-8."
)


@dataclass
class Row:
    line: int
    # As they stand in the file, quotes included.
    fields: list[str]
    ending: str

    def raw(self, column: int) -> str:
        field = self.fields[column] if column < len(self.fields) else ""
        bare = field.strip(" ")
        quoted = len(bare) > 1 and bare[0] == bare[-1] == '"'
        return bare[1:-1].replace('""', '"') if quoted else field

    def __getitem__(self, column: int | None) -> str:
        """A cell's text, trimmed. A column that the file lacks is empty."""
        if column is None:
            return ""
        text = re.sub("[\u200b\u200e\u200f\ufeff]", "", self.raw(column)).strip()
        # Canvas and Excel users write ="..." to keep a cell as text.
        return unicodedata.normalize("NFC", re.sub(r'^="([^"]*)"$', r"\1", text))

    @property
    def cells(self) -> list[str]:
        return [self[column] for column in range(len(self.fields))]


@dataclass
class Sheet:
    path: Path
    encoding: str
    byte_order_mark: bytes
    delimiter: str
    all_rows: list[Row]
    header_index: int

    @property
    def header(self) -> list[str]:
        return self.all_rows[self.header_index].cells

    @property
    def rows(self) -> list[Row]:
        """The rows under the header, less empty ones and repeats of the header."""
        header = self.header
        below = self.all_rows[self.header_index + 1 :]
        return [row for row in below if any(cells := row.cells) and cells != header]

    def column(self, *titles: str) -> int | None:
        """The column of the first of `titles` that the sheet has."""
        keys = [title_key(title) for title in self.header]
        for title in titles:
            if keys.count(title_key(title)) > 1:
                raise UserError(f"{self.path} has two columns called {title!r}. Remove one.")
            if title_key(title) in keys:
                return keys.index(title_key(title))
        return None

    def set(self, row: Row, column: int, text: str) -> None:
        row.fields += [""] * (column + 1 - len(row.fields))
        if row.fields[column].startswith('"') or re.search(f'["\r\n{self.delimiter}]', text):
            text = '"' + text.replace('"', '""') + '"'
        row.fields[column] = text

    def to_bytes(self) -> bytes:
        text = "".join(self.delimiter.join(row.fields) + row.ending for row in self.all_rows)
        return self.byte_order_mark + text.encode(self.encoding)

    def error(self, row: Row, problem: str) -> UserError:
        return UserError(f"{self.path}, line {row.line}: {problem}")


def title_key(title: str) -> str:
    """A title without the case, width, spacing and punctuation in which spellings differ."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", title).casefold())


def read_sheet(
    path: Path, is_header: Callable[[set[str]], bool], expected: str, encoding: str = ""
) -> Sheet:
    """The sheet whose header is the first row that `is_header` accepts, given its title keys."""
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    if path.stat().st_size > MAX_BYTES:
        raise UserError(f"{path} is larger than {MAX_BYTES // 2**20} MB, the limit for a sheet.")
    content = path.read_bytes()
    if content.startswith(WORKBOOK_STARTS):
        raise UserError(f"{path} is a workbook or an archive. Save the sheet as CSV (UTF-8).")
    try:
        saved = decode(content, encoding)
    except (LookupError, UnicodeError):
        raise UserError(f"--encoding {encoding} is no encoding such as utf-8 or cp932.") from None
    if saved.lost_bytes:
        cause = (
            f"{path} is not valid {encoding}"
            if encoding
            else f"The encoding of {path} cannot be told"
        )
        raise UserError(f"{cause}. {NAME_THE_ENCODING}")
    text = saved.text
    headers = [
        (row.line, -len(row.fields), delimiter, index)
        for delimiter in DELIMITERS
        for index, row in enumerate(_split(text, delimiter, HEADER_WITHIN_ROWS))
        if is_header({title_key(cell) for cell in row.cells})
    ]
    if not headers:
        doubt = f" Its encoding was taken to be {saved.encoding}. {NAME_THE_ENCODING}"
        hint = doubt * (saved.encoding != "utf-8")
        raise UserError(f"{path} has no header row that fits. Expected {expected}.{hint}")
    # The first, then the widest: split at its comma, Canvas's `Student, Test;5` looks like one too.
    *_, delimiter, index = min(headers)
    sheet = Sheet(
        path, saved.encoding, saved.byte_order_mark, delimiter, _split(text, delimiter), index
    )
    _check_rows(sheet)
    return sheet


def _split(text: str, delimiter: str, limit: int | None = None) -> list[Row]:
    # The csv module forgets how each field was quoted, so it cannot write a file back as it was.
    end = rf"[{delimiter}]|\r*\n|\r|\Z"
    field = re.compile(rf'( *"(?:[^"]|"")*+" *(?={end})|[^{delimiter}\r\n]*)({end})')
    rows: list[Row] = []
    fields: list[str] = []
    line = 1
    for match in field.finditer(text):
        fields.append(match[1])
        if match[2] != delimiter:
            rows.append(Row(line, fields, match[2]))
            line += 1 + sum(field.count("\n") for field in fields)
            fields = []
            if not match[2] or len(rows) == limit:
                break
    return rows


def _check_rows(sheet: Sheet) -> None:
    width = len(sheet.header)
    for row in sheet.rows:
        if any(re.match(r' *"(?!(?:[^"]|"")*+" *\Z)', field) for field in row.fields):
            raise sheet.error(row, "a quotation mark is not closed. Is the file cut off?")
        if any(row.cells[width:]):
            problem = f"there are more cells than the header's {width}."
            raise sheet.error(row, f"{problem} Put quotes round a cell that holds a separator.")
