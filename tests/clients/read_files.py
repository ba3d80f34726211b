"""Prints, as JSON, the types and rows that pyarrow finds in each Parquet or ORC file."""

import json
import sys

from pyarrow import orc, parquet

tables = [orc.read_table(path) if path.endswith(".orc") else parquet.ParquetFile(path).read()
          for path in sys.argv[1:]]
json.dump([{"types": [str(field.type) for field in table.schema],
            "rows": [list(row.values()) for row in table.to_pylist()]} for table in tables],
          sys.stdout, default=lambda value: value.hex() if isinstance(value, bytes) else str(value))
