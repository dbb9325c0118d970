-- One row per study in $shared_answers whose classes together lose more than $threshold of accuracy.
-- It gives the loss on all pictures if that is significant, and else the largest loss of a group.
with losses as (from pooled_losses($shared_answers))

select scopes.*, part, n as images, estimate as loss
from clear_losses('losses', $threshold::double)
join audit_scopes as scopes on scopes.audit_id = lineup_id
qualify 1 = row_number() over (
    partition by dataset, task, negatives, detector, prompt_set order by part <> 'all', estimate desc
)
order by loss desc, audit_id;
