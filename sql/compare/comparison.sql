-- Two models, named as in the views, on every class that both have finished.
create or replace macro comparison(model_a, model_b) as table
with lined_up as (from lineups('audit_scopes', [model_a, model_b], []::varchar[])),

answers_of_both as materialized (from shared_answers('tested_cues', 'lined_up'))

from compared_classes('answers_of_both');
