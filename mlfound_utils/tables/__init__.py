"""A table of your own: reading it as it was saved, and writing results beside it."""

from mlfound_utils.tables.table import Table, read_table, write_table

__all__ = ["Table", "read_table", "write_table"]
