models:
  - name: staged
    description: The night's orders
    columns:
      - name: id
        description: The order's number
        data_tests: [unique, not_null]
  - name: totals
    description: What each customer has spent
    columns:
      - name: customer
        description: The customer's name
        data_tests:
          - relationships:
              arguments: {to: "ref('orders')", field: customer}
              config: {store_failures: true}
  - name: contracted
    constraints:
      - {type: check, expression: amount > 0, name: positive}
    columns:
      - {name: id, data_type: bigint, constraints: [{type: not_null}]}
      - {name: amount, data_type: "decimal(9,2)"}
