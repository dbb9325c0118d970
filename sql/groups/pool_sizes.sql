-- One row per ranking of the named table whose pool is not empty.
create or replace macro pool_sizes(chosen) as table
select ranking_id, class, count(*) as pool_size
from pool_images(chosen)
group by ranking_id, class;
