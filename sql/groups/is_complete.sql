-- Whether every image of two groups of K has all its questions answered.
create or replace macro is_complete(images_answered, k) as
    images_answered = 2 * k;
