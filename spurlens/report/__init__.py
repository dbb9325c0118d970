"""The HTML report: one file that holds the results and the pictures behind them."""

from spurlens.report.write import Written, write_report

__all__ = ["Written", "write_report"]
