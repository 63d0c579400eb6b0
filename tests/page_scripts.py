"""The page's modules on their own, in a browser, for what no view shows whole."""

import re

from rosewire_gateway.page.document import _gather


def load_sources(page, report, served):
    """Gives the page the globals `sources`, with that of the report and that of its server, and `marks`."""
    modules = {}
    for name in ("report-source", "gateway-source"):
        _gather(name, modules)
    [data] = re.findall(
        r'<script id="report" type="application/json">(.*?)</script>', report.read_text("utf-8")
    )
    page.goto(served)
    page.evaluate(
        f"""(data) => {{
        const modules = {{}};
        {"".join(modules.values())}
        const [{{ ReportSource }}, {{ gatewaySource }}] = [modules["report-source"], modules["gateway-source"]];
        window.sources = {{ report: new ReportSource(JSON.parse(data)), served: gatewaySource }};
        window.marks = modules.matching.marks;
        }}""",
        data,
    )
