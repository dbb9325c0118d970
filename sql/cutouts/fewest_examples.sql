-- The fewest cut-outs that can confirm a cue, and the fewest pictures that can stand for it.
create or replace macro fewest_examples() as
    8;
