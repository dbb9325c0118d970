-- How many perceptual hashes differ by more than 8 bits from every one before them in the list.
create or replace macro distinct_scenes(hashes) as
    len(list_filter(
        hashes,
        lambda own, place: len(list_filter(
            hashes[:place - 1], lambda other: bit_count(xor(own, other)) <= 8
        )) = 0
    ));
