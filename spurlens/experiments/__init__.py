"""The kinds of experiment. Each turns a photograph into a pair, with the cue and without."""

from spurlens.experiments import erase, isolate, paste

# In the order in which they are shown.
KINDS = {kind.name: kind for kind in (erase.KIND, paste.KIND, isolate.KIND)}
