-- Two models, named as in the views, on every class that both have finished.
create or replace macro comparison(model_a, model_b) as table
from comparison_of('tested_cues', model_a, model_b);
