{{ config(materialized='table', stored_as='parquet', sort_by=['id'], comment='In order',
          is_cached='false', tbl_properties="('team'='sales')") }}
select id, amount from {{ ref('staged') }}
