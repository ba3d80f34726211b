{{ config(materialized='table') }}
{% set pair = dbt.array_construct([1, 'two']) %}
{% set expressions = portable_expressions() %}
{% do expressions.update({
    'add_week': dbt.dateadd('week', 'two', 'early'),
    'add_quarter': dbt.dateadd('quarter', 'two', 'early'),
    'add_minute': dbt.dateadd('minute', 'two', 'early'),
    'diff_millisecond': dbt.datediff('early', "cast('2024-01-31 10:20:31.5' as timestamp)", 'millisecond'),
    'array_append': 'size(' ~ dbt.array_append(pair, 3) ~ ')',
    'array_concat': dbt.array_concat(pair, dbt.array_construct([7])) ~ '[2]',
    'date': dbt.date(2024, 2, 29),
    'listagg': dbt.listagg('words', "'+'", limit_num=5),
    'split_last': dbt.split_part('words', "'|'", -1),
}) %}
{{ answers(expressions) }}
