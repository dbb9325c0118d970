-- Whether two pictures are near-duplicates, by their perceptual hashes.
create or replace macro same_scene(one, other) as
    bit_count(xor(one, other)) <= 8;
