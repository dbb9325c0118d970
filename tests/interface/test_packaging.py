"""A built wheel works from another folder."""

import shutil
import subprocess
import sys
import sysconfig
import zipfile

from conftest import ROOT


def test_the_wheel_holds_every_file_and_runs(judged, tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    for folder in ("spurlens", "sql", "tui"):
        shutil.copytree(
            ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__")
        )
    wanted = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next(source.glob("dist/*.whl"))) as wheel:
        wheel.extractall(site)
        held = set(wheel.namelist())
    assert {name if name.startswith("spurlens/") else f"spurlens/{name}" for name in wanted} <= held

    # -S keeps the editable install, which a .pth file sets up, out of sight.
    paths = {"PYTHONPATH": f"{site}:{sysconfig.get_path('purelib')}"}
    command = [sys.executable, "-S", "-m", "spurlens", "gaps"]
    assert "spoon" in subprocess.check_output(command, env=paths, text=True)
