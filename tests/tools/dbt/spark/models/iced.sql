{{ config(materialized='table', file_format='iceberg', partition_by=['day'],
          tblproperties={'team': 'sales'}) }}
select id, amount, day from {{ ref('staged') }}
