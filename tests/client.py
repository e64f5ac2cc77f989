"""A plain DuckDB client over ctypes, on the library that the ebb binary links.

Tests use it to read a warehouse without ebb's help, to act as another program that writes to it or
holds its lock, and to ask many questions without starting a process for each.
"""
import ctypes
import functools
import os
import re
import subprocess
from ctypes import byref, c_bool, c_char_p, c_uint64, c_void_p


class ClientError(Exception):
    pass


@functools.lru_cache(maxsize=None)
def library(binary):
    linked = subprocess.run(["ldd", binary], capture_output=True, text=True, check=True).stdout
    duckdb = ctypes.CDLL(re.search(r"libduckdb\S* => (.+) \(", linked).group(1))
    duckdb.duckdb_result_error.restype = c_char_p
    duckdb.duckdb_row_count.restype = duckdb.duckdb_column_count.restype = c_uint64
    duckdb.duckdb_value_is_null.restype = c_bool
    duckdb.duckdb_value_varchar.restype = c_void_p
    duckdb.duckdb_value_is_null.argtypes = duckdb.duckdb_value_varchar.argtypes = [c_void_p, c_uint64, c_uint64]
    duckdb.duckdb_free.argtypes = [c_void_p]
    return duckdb


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


class Client:
    def __init__(self, binary, path, write=False):
        self.duckdb = duckdb = library(binary)
        self.database, self.connection = c_void_p(), c_void_p()
        config, error = c_void_p(), c_char_p()
        duckdb.duckdb_create_config(byref(config))
        settings = {"access_mode": "READ_WRITE" if write else "READ_ONLY", "threads": "1",
                    "autoinstall_known_extensions": "false", "autoload_known_extensions": "false"}
        for name, value in settings.items():
            duckdb.duckdb_set_config(config, name.encode(), value.encode())
        failed = duckdb.duckdb_open_ext(os.fsencode(path), byref(self.database), config, byref(error))
        duckdb.duckdb_destroy_config(byref(config))
        if failed:
            raise ClientError(error.value.decode())
        duckdb.duckdb_connect(self.database, byref(self.connection))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.duckdb.duckdb_disconnect(byref(self.connection))
        self.duckdb.duckdb_close(byref(self.database))

    def execute(self, sql):
        self._query(sql, lambda result: None)

    def rows(self, sql):
        """The rows of a SELECT, as tuples of text, with None for NULL."""
        return self._query(f"SELECT COLUMNS(*)::VARCHAR FROM ({sql})", self._read)

    def contents(self):
        """{"schema.name": sorted rows} for every table and view."""
        names = self.rows("SELECT table_catalog, table_schema, table_name FROM information_schema.tables")
        return {".".join(name[1:]): sorted(self.rows(f"FROM {'.'.join(map(quoted, name))}"), key=repr)
                for name in names}

    def _query(self, sql, read):
        result = (c_uint64 * 8)()  # room for a duckdb_result
        try:
            if self.duckdb.duckdb_query(self.connection, sql.encode(), result):
                raise ClientError(f"{self.duckdb.duckdb_result_error(result).decode()}\n{sql}")
            return read(result)
        finally:
            self.duckdb.duckdb_destroy_result(result)

    def _read(self, result):
        columns = range(self.duckdb.duckdb_column_count(result))
        return [tuple(self._text(result, column, row) for column in columns)
                for row in range(self.duckdb.duckdb_row_count(result))]

    def _text(self, result, column, row):
        if self.duckdb.duckdb_value_is_null(result, column, row):
            return None
        pointer = self.duckdb.duckdb_value_varchar(result, column, row)
        text = ctypes.string_at(pointer).decode()
        self.duckdb.duckdb_free(pointer)
        return text
