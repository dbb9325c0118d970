-- How many pictures are not near-duplicates: their perceptual hash differs by more than 8 bits
-- from every earlier one in the list.
create or replace macro distinct_scenes(hashes) as
    len(list_filter(
        hashes,
        lambda own, place: len(list_filter(
            hashes[:place - 1], lambda other: bit_count(xor(own, other)) <= 8
        )) = 0
    ));
