select * from {{ ref('totals') }} where total < {{ var('least_total', 0) }}
