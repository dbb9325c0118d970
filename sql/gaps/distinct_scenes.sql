-- How many pictures of a list of perceptual hashes are no near-duplicate of an earlier one.
create or replace macro distinct_scenes(hashes) as
    len(list_filter(
        hashes,
        lambda own, place: len(list_filter(hashes[:place - 1], lambda other: same_scene(own, other))) = 0
    ));
