"""The names of the formats. The command line imports this to start, so it stays light."""

from enum import StrEnum


class ExportFormat(StrEnum):
    MEGATRON = "megatron"
    NANOGPT = "nanogpt"
    LLMC = "llmc"
    PARQUET = "parquet"
