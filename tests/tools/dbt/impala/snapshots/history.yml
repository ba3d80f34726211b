snapshots:
  - name: by_time
    relation: ref('staged')
    config: {strategy: timestamp, unique_key: id, updated_at: placed}
