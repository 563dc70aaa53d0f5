"""How much a file may hold."""

from dataclasses import dataclass

from buycast_models.errors import DataError


class TooLarge(DataError):
    """The input is past a stated limit."""


@dataclass(frozen=True)
class Limits:
    unpacked_bytes: int = 16 * 2**30
    columns: int = 2000
    line_length: int = 2**20  # characters
    nesting: int = 16  # levels of JSON
    # A packed file may grow by this factor, or to `small_bytes`. Real exports grow 5 to 30 times.
    packing_ratio: int = 200
    small_bytes: int = 64 * 2**20
    decoder_memory: int = 2 * 2**30  # bytes, for the process that opens a workbook or a Parquet file

    def check_columns(self, found: int) -> None:
        if found > self.columns:
            raise TooLarge(f"the file has more than the limit of {self.columns} columns; leave some out")

    def check_line(self, length: int, line: int) -> None:
        if length > self.line_length:
            raise TooLarge(
                f"line {line} is longer than the limit of {self.line_length} characters; shorten it"
            )

    def check_size(self, unpacked: int) -> None:
        if unpacked > self.unpacked_bytes:
            raise TooLarge(f"the file unpacks to more than {self.unpacked_bytes} bytes; send it in parts")

    def check_growth(self, unpacked: int, packed: int) -> None:
        self.check_size(unpacked)
        if unpacked > max(self.small_bytes, packed * self.packing_ratio):
            raise TooLarge(
                f"the file unpacks to more than {self.packing_ratio} times its size; send it as plain CSV"
            )
