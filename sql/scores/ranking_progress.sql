-- One row per ranking: how many of the scores that it needs are there.
create or replace view ranking_progress as
from score_counts('rankings');
