{#- The adapter would build the new table in the old one's folder, which Hive refuses too. -#}
{{ config(materialized='table', external=true, file_format='parquet', location_root=var('root') ~ '/' ~ var('night', 1),
          tbl_properties={'external.table.purge': 'true'}) }}
select id, amount from {{ ref('staged') }}
