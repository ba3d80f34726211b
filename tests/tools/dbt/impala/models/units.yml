unit_tests:
  - name: totals_add_up
    model: totals
    given:
      - input: ref('staged')
        rows: [{customer: eve, amount: 1.5}, {customer: eve, amount: 2}]
    expect:
      rows: [{customer: eve, total: 3.5}]
