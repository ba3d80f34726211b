{#- The second night, an order has changed and another has come. -#}
{{ config(materialized='view', event_time='placed') }}
select id, customer, amount, placed, day from {{ ref('orders') }}
{% if var('night', 1) > 1 %}
where id <> 3
union all
select 3, 'O\'Neil', cast(8 as double), cast('2024-01-02 11:00:00' as timestamp), cast('2024-01-02' as date)
union all
select 4, 'ann', cast(1 as double), cast('2024-01-03 12:00:00' as timestamp), cast('2024-01-03' as date)
{% endif %}
