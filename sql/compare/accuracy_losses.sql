-- Three rows per lineup of two models in a table of shared_answers, as tests for shown_above: how much
-- less accurate the second model is in the hard group, in the easy one, and on all shared pictures.
create or replace macro accuracy_losses(answers_of_both) as table
select
    lineup_id, part, cue,
    count(*) as n,
    avg(accuracies[1] - accuracies[2]) as estimate,
    sqrt(paired_variance(accuracies)) as standard_error
from compared_pictures(answers_of_both)
group by lineup_id, part, cue;
