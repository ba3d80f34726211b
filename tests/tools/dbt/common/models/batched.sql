{{ config(materialized='incremental', incremental_strategy='microbatch', partition_by=['day'],
          event_time='placed', begin='2024-01-01', batch_size='day') }}
select id, amount, placed, day from {{ ref('staged') }}
