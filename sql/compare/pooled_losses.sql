-- For each study in a table of shared_answers of two models: how much less accurate the second is
-- over all classes, in the hard groups, the easy ones and on all pictures.
-- A picture counts once, however many classes ask about it.
create or replace macro pooled_losses(answers_of_both) as table
with per_picture as (
    select
        dataset, task, negatives, detector, prompt_set, part, image_id,
        min(lineup_id) as lineup_id,
        [avg(accuracies[1]), avg(accuracies[2])] as mean_accuracies
    from compared_pictures(answers_of_both)
    join audit_scopes on audit_scopes.audit_id = lineup_id
    group by dataset, task, negatives, detector, prompt_set, part, image_id
)

select
    min(lineup_id) as lineup_id, part,
    count(*) as n,
    avg(mean_accuracies[1] - mean_accuracies[2]) as estimate,
    sqrt(paired_variance(mean_accuracies)) as standard_error
from per_picture
group by dataset, task, negatives, detector, prompt_set, part;
