-- Two models, named as in the views, on every class that both have finished.
create or replace macro comparison(model_a, model_b) as table
from compared_classes('tested_cues', model_a, model_b);
