"""Makes docs/browser.svg: the opening screen on the example, which has no photograph in it."""

import asyncio
from pathlib import Path

from spurlens.tui.app import Browser
from textual.widgets import DataTable

ROOT = Path(__file__).resolve().parent.parent


async def main():
    async with Browser(ROOT / "spurlens.duckdb.example").run_test(size=(104, 26)) as pilot:
        while not any(table.row_count for table in pilot.app.screen.query(DataTable)):
            await pilot.pause(0.05)
        await pilot.pause(0.5)
        pilot.app.save_screenshot("browser.svg", str(ROOT / "docs"))


if __name__ == "__main__":
    asyncio.run(main())
