"""The oldest DuckDB clients that the docs name read the same numbers from the stored views."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import EXAMPLE

pytestmark = pytest.mark.slow

MODELS = "'HuggingFaceTB/SmolVLM-256M-Instruct', 'HuggingFaceTB/SmolVLM-500M-Instruct'"
READER = """
import duckdb, json, sys
db = duckdb.connect(sys.argv[1], read_only=True)
db.execute("set enable_progress_bar = false")  # it would be printed before the JSON
views = [name for [name] in db.sql("select view_name from duckdb_views").fetchall()]
rows = {name: db.sql(f"from {name} order by all").fetchall() for name in [*views, *sys.argv[2:]]}
print(json.dumps([duckdb.__version__, rows]))
"""


def read_with(environment):
    command = [sys.executable, "-c", READER, EXAMPLE, "gaps_at(20)", f"comparison({MODELS})"]
    text = subprocess.check_output(command, env=environment)
    return json.loads(text, parse_float=lambda number: round(float(number), 8))


@pytest.mark.parametrize("wanted", ["1.4.2", "1.5.0"])
def test_an_old_client_reads_every_view(wanted):
    """1.4 cannot read a stored `if(...)`, nor 1.5.0 a field of `list_zip` by its place."""
    if not (client := Path(sys.prefix, f"duckdb-{wanted}")).exists():
        pytest.skip(f"`make test` installs DuckDB {wanted} for this")
    version, rows = read_with({"PYTHONPATH": str(client)})
    assert version == wanted
    assert len(rows["best_cues"]) == 32
    assert rows == read_with({})[1]
