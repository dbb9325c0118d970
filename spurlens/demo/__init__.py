"""A whole audit and its probe, with small real models, on scenes that are drawn on the spot."""

from pathlib import Path

from spurlens.demo.scenes import SCENES, draw_dataset
from spurlens.progress import Progress
from spurlens.running.opening import open_detector, open_judge
from spurlens.scope import Scope
from spurlens.stages.cues import add_cues
from spurlens.stages.ingest import ingest
from spurlens.stages.pipeline import audit
from spurlens.stages.probes import probe
from spurlens.store import Store
from spurlens.summary import Summary

DETECTOR = "google/owlvit-base-patch32"
MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"
CUES = ("water", "grass", "sand", "road", "tree", "sun", "cloud", "mountain")
SCOPE = Scope(classes=["boat"], dataset="drawn-boats")


def run_demo(store: Store, folder: Path, progress: Progress) -> Summary:
    progress.note(
        f"Drawing {SCENES} boats in {folder}: does {MODEL} see them everywhere? "
        "The first run downloads 2.6 GB of models."
    )
    ingest(store, draw_dataset(folder), folder, name=SCOPE.dataset)
    add_cues(store, "boat", CUES)
    detector = open_detector(store, DETECTOR)
    model = open_judge(store, MODEL, options={"do_image_splitting": False})
    _, judged = audit(store, detector, model, SCOPE, progress, k=25)
    return probe(store, detector, model, SCOPE, progress) if judged.finished else judged
