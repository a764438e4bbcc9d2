"""What is running, as it is now: the models, and each MCP server with its tools."""

from collections.abc import Callable, Sequence

from textual import events
from textual.containers import VerticalScroll
from textual.content import Content

from sonia_tui.app.tui.dialog import Dialog
from sonia_tui.config.strings import tr
from sonia_tui.engines.events import Servers, ServerState
from sonia_tui.widgets.models import ModelList, ModelReport
from sonia_tui.widgets.rows import BLANK, Pressed, Rows, button, flow, phrase, prose, spread, wrap

_MARKS = {
    "ready": ("✓", "$success"), "starting": ("◊", "$warning"), "failed": ("×", "$error"),
    "signed_out": ("!", "$warning"), "off": ("–", "$muted"),
}  # fmt: skip


class ModelsScreen(Dialog):
    """With room for why anything was passed over."""

    def __init__(self, report: ModelReport) -> None:
        self._list = ModelList(report)
        super().__init__(tr("tui.models"), VerticalScroll(self._list))

    def on_mount(self) -> None:
        self.set_interval(0.5, self._list.redraw)  # downloads go on behind it


class ServersScreen(Dialog):
    def __init__(self, servers: Callable[[], Servers]) -> None:
        self._list = _ServerList(servers)
        super().__init__(tr("tui.servers"), VerticalScroll(self._list))

    def on_mount(self) -> None:
        self.set_interval(0.5, self._list.follow)

    def on_key(self, event: events.Key) -> None:
        if event.key == "r":
            self.post_message(Pressed("reload_servers"))


class _ServerList(Rows):
    def __init__(self, servers: Callable[[], Servers]) -> None:
        super().__init__()
        self._servers, self._shown = servers, servers()

    def follow(self) -> None:
        if self._servers() is not self._shown:
            self._shown = self._servers()
            self.redraw()

    def draw(self, width: int) -> Sequence[Content]:
        found = self._shown
        if not (found.servers or found.problem):
            return wrap(Content.styled(tr("mcp.no_file"), "$muted"), width)
        again = Content.assemble(("r ", "bold $accent"), (tr("tui.reload_servers"), "$muted"))
        rows = [button(again, "reload_servers"), BLANK]
        rows += wrap(prose(found.problem, "$error"), width) if found.problem else []
        for server in found.servers:
            rows += [*_server(server, width), BLANK]
        if any(server.tools for server in found.servers):
            rows += wrap(Content.styled(tr("mcp.legend"), "$muted"), width)
        return rows


def _server(server: ServerState, width: int) -> list[Content]:
    mark, colour = _MARKS[server.state]
    name = Content.styled(f"{mark} ", colour) + phrase(server.name, "bold")
    state = Content.styled(tr(f"mcp.state_{server.state}", count=len(server.tools)), colour)
    tools = (
        phrase(f"{tool}*", "$success") if tool in server.read_only else phrase(tool, "$secondary")
        for tool in server.tools
    )
    inside = wrap(prose(server.detail, "$muted"), width - 2) if server.detail else []
    inside += flow(tools, width - 2, Content("  "))
    return [spread(name, state, width), *(row.pad_left(2) for row in inside)]
