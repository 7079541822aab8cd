"""The report: one offline page with the answer, the checks, and a map linked to charts."""

from geo_regress.outputs.report.fit import notebook_summary, report_page

__all__ = ["notebook_summary", "report_page"]
