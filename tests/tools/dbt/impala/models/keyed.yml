models:
  - name: keyed
    constraints:
      - {type: primary_key, columns: [id]}
    columns:
      - {name: id, data_type: int}
      - {name: amount, data_type: double}
