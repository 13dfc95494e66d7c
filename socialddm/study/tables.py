"""Label the rows of each condition, and stack tables whose columns may differ.

Tables are stacked in Arrow, in memory as on disk, so that a saved result loads equal.
"""

import json
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from socialddm.study.scenario import Condition
from socialddm.study.sweep import shown

_CATEGORY = pa.dictionary(pa.int32(), pa.string())


class Labels(NamedTuple):
    """What a condition adds to its rows."""

    columns: dict[str, pa.Array]  # of one element each
    unit: str
    first_unit: int

    def applied(self, frame: pd.DataFrame) -> pa.Table:
        """The rows, led by `condition` and the swept keys, with units numbered on."""
        if self.first_unit and self.unit in frame:
            frame = frame.assign(**{self.unit: frame[self.unit].astype("int64") + self.first_unit})
        table = to_arrow(frame)
        zeros = pa.array(np.zeros(len(frame), np.int32))
        for name, value in reversed(self.columns.items()):
            if name not in table.column_names:
                is_text = value.type == pa.string()
                column = _repeated_text(value, zeros) if is_text else value.take(zeros)
                table = table.add_column(0, name, column)
        return table


def labels(conditions: Sequence[Condition]) -> list[Labels]:
    """Each condition's labels. A key's column has one type throughout."""
    columns = {"condition": pa.array([condition.label for condition in conditions])}
    for key in conditions[0].values:
        columns[key] = _column([condition.values[key] for condition in conditions])
    return [
        Labels(
            {key: values[i : i + 1] for key, values in columns.items()}, c.kind.unit, c.first_unit
        )
        for i, c in enumerate(conditions)
    ]


def to_arrow(frame: pd.DataFrame) -> pa.Table:
    """A frame in the types that Parquet keeps. A named index becomes columns."""
    if any(frame.index.names):
        frame = frame.reset_index()
    table = pa.Table.from_pandas(frame.rename(columns=str), preserve_index=False, nthreads=1)
    for i, field in enumerate(table.schema):
        if pa.types.is_dictionary(field.type):
            inner = field.type.value_type
            is_text = inner in (pa.string(), pa.large_string())
            table = table.set_column(i, field.name, table[i].cast(_CATEGORY if is_text else inner))
    return table


def common_schema(schemas: Iterable[pa.Schema]) -> pa.Schema:
    """A schema with every column of the others, each in a type that holds all its values."""
    types: dict[str, list[pa.DataType]] = {}
    notes = {}  # what pandas needs to restore each column's dtype
    seen: list[pa.Schema] = []
    for schema in schemas:
        if seen and schema.equals(seen[-1]):
            continue
        seen.append(schema)
        known = {note["name"]: note for note in (schema.pandas_metadata or {}).get("columns", [])}
        for field in schema:
            types.setdefault(field.name, []).append(field.type)
            notes[field.name, field.type] = known.get(field.name)
    fields = [(name, _common_type(kinds)) for name, kinds in types.items()]
    columns = [notes[field] for field in fields if notes.get(field)]
    metadata = {"index_columns": [], "column_indexes": [], "columns": columns}
    return pa.schema(fields, {"pandas": json.dumps(metadata)})


def conformed(table: pa.Table, schema: pa.Schema) -> pa.Table:
    """A table in a wider schema. Columns that it lacks are left empty."""
    names = set(table.column_names)
    columns = [
        table[f.name].cast(f.type, safe=False) if f.name in names else pa.nulls(len(table), f.type)
        for f in schema
    ]
    return pa.Table.from_arrays(columns, schema=schema)


def joined(tables: Sequence[pa.Table]) -> pa.Table:
    """One table of all the rows."""
    schema = common_schema(table.schema for table in tables)
    return pa.concat_tables(conformed(table, schema) for table in tables)


def stacked(tables: Sequence[pa.Table]) -> pd.DataFrame:
    """One frame of all the rows."""
    return joined(tables).to_pandas()


def to_parquet(table: pa.Table) -> bytes:
    """A table as the contents of a Parquet file."""
    sink = pa.BufferOutputStream()
    # Ranges of whole numbers let readers skip to a group. Those of other columns only cost time.
    numbered = [field.name for field in table.schema if pa.types.is_integer(field.type)]
    pq.write_table(table.unify_dictionaries(), sink, compression="zstd", write_statistics=numbered)
    return sink.getvalue().to_pybytes()


def _repeated_text(value: pa.Array, zeros: pa.Array) -> pa.Array:
    if value.null_count:
        return pa.nulls(len(zeros), _CATEGORY)
    return pa.DictionaryArray.from_arrays(zeros, value, safe=False)


def _column(values: list[Any]) -> pa.Array:
    with suppress(pa.ArrowException, OverflowError):
        return pa.array(values)
    return pa.array([None if value is None else shown(value) for value in values])


def _common_type(types: list[pa.DataType]) -> pa.DataType:
    with suppress(pa.ArrowException):
        schemas = [pa.schema([("", kind)]) for kind in set(types)]
        return pa.unify_schemas(schemas, promote_options="permissive").types[0]
    return pa.string()
