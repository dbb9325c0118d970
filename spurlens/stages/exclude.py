"""Takes images out of a class's pools without deleting anything."""

from collections.abc import Sequence

from spurlens.errors import SpurlensError, unknown
from spurlens.scope import Scope, listed
from spurlens.store import Store, cues, datasets
from spurlens.store.image_names import ImageNames


def exclude(
    store: Store,
    name: str,
    images: Sequence[str],
    *,
    dataset: str | None = None,
    undo: bool = False,
) -> int:
    """Exclude images from a class, or with `undo` put them back. Returns how many changed."""
    with store.write() as db:
        classes = datasets.classes_in(db, Scope([name], dataset=dataset))
        name, holders = classes[0].class_, [each.dataset for each in classes]
        names = ImageNames(store, db, holders)
        image_ids: set[int] = set()
        for image in listed(images):
            found = names.find(image)
            if not found:
                raise unknown("image", image, names.paths, "Nothing was changed.")
            if len(found) > 1:
                raise SpurlensError(f"'{image}' names several images. Give its path, or --dataset.")
            image_ids |= found
        cues.mark_judged(db, [name])
        return datasets.set_excluded(db, name, holders, sorted(image_ids), excluded=not undo)
