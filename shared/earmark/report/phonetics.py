"""The topic map as a page of its own."""

from collections.abc import Mapping

from earmark.records.index import REPORT_FILE
from earmark.records.phonetics import TopicMap
from earmark.report import templates

TOPICS_FILE = "topics.html"


def topics_page(topics: TopicMap, title: str, reports: Mapping[str | None, str] | None = None) -> str:
    """`reports` has the address of each recording's report. By default the page lies beside the only one."""
    page = templates().get_template("phonetics/topics.html")
    return page.render(topics=topics, title=title, reports=reports or {None: REPORT_FILE})
