-- The confirmed experiments on `chosen_cues` whose effect is shown to exceed $threshold.
with edited as (
    select *, effect as estimate, images as n
    from probe_effects('chosen_cues')
    where experiment <> 'isolate' and effect is not null
)

from shown_above('edited', $threshold::double)
where shown and confirms
order by at_least desc, audit_id;
