-- What `verify --model` asks a judge about the pictures of a cue's groups.
create or replace macro visibility_question(cue) as
    'Can you see any ' || cue || ' in the image? Answer with ''Yes'' or ''No''.';
