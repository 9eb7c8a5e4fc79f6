"""Pages for a browser. Each is one file that holds its own styles, script and data."""

from gate.report.html.page import render_page
from gate.report.html.report import html_chunks, render_html, render_standings, trend_data

__all__ = ["html_chunks", "render_html", "render_page", "render_standings", "trend_data"]
