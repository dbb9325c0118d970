-- One row per ranking of the named table whose pool is not empty.
create or replace macro pool_sizes_of(chosen) as table
select ranking_id, class, count(*) as pool_size
from pools_of(chosen)
group by ranking_id, class;
