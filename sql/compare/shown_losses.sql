-- One row per lineup of two in $shared_answers: the loss of accuracy that is furthest above
-- $threshold, or nearest to it.
with losses as (from accuracy_losses($shared_answers))

select scopes.*, part, cue, n as images, estimate as loss, at_least, shown
from shown_above('losses', $threshold::double)
join audit_scopes as scopes on scopes.audit_id = lineup_id
qualify row_number() over (partition by lineup_id order by at_least desc, part) = 1
order by at_least desc, audit_id;
