snapshots:
  - name: by_time
    relation: ref('staged')
    config: {file_format: iceberg, strategy: timestamp, unique_key: id, updated_at: placed}
  - name: by_value
    relation: ref('staged')
    config: {file_format: iceberg, strategy: check, unique_key: id, check_cols: [amount], hard_deletes: invalidate}
