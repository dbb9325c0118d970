"""Makes spurlens.duckdb.example.

python scripts/make_example.py COCO_FOLDER   audit the photographs (instances.json and images/)
python scripts/make_example.py               carry the present example over to today's schema
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from spurlens import Store

EXAMPLE = Path(__file__).resolve().parent.parent / "spurlens.duckdb.example"
CLASSES = ["bottle", "bowl", "car", "chair", "cup", "dining table", "sink", "spoon"]
MODELS = ["HuggingFaceTB/SmolVLM-500M-Instruct", "HuggingFaceTB/SmolVLM-256M-Instruct"]


def audit(coco, folder):
    """Run the public commands in `folder`. They go on from where an earlier try stopped."""

    def spurlens(*words):
        command = [sys.executable, "-m", "spurlens", *words, "--db", "spurlens.duckdb"]
        subprocess.run(command, cwd=folder, check=True)

    # Paths under the database's folder are recorded as relative, so none of this machine's is kept.
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / "coco").exists():
        (folder / "coco").symlink_to(coco.resolve())
    scope = [word for name in CLASSES for word in ("--class", name)]
    scope += ["--task", "recognition", "--task", "hallucination"]
    spurlens("ingest", "coco/instances.json", "--images", "coco/images", "--name", "coco")
    spurlens("score", *scope, "--detector", "google/owlvit-base-patch32")
    for model in MODELS:
        named = ["--model", model, "--option", "do_image_splitting=false"]
        spurlens("judge", *scope, *named)
        spurlens("probe", *named, "-n", "20")
    return folder / "spurlens.duckdb"


def publish(database):
    """Migrate a copy and pour its rows into a new file, which leaves out the free space."""
    with tempfile.TemporaryDirectory() as folder:
        old = Store(shutil.copy(database, Path(folder, "old.duckdb")))
        with old.write():
            pass
        new = Store(Path(folder, "new.duckdb"))
        with new.write(create=True) as db:
            tables = set(db.column("select table_name from duckdb_tables()"))
            db.run(f"attach '{old.path}' as old (read_only)")
            for table in sorted(tables - {"migrations", "definitions", "defined_names"}):
                db.run(f"insert into {table} by name from old.{table}")
        shutil.copy(new.path, EXAMPLE)
    print(f"{EXAMPLE.name}: {EXAMPLE.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("coco", type=Path, nargs="?")
    parser.add_argument("--work", type=Path, default=Path("build/example"))
    arguments = parser.parse_args()
    publish(audit(arguments.coco, arguments.work) if arguments.coco else EXAMPLE)
