"""Events that fill the screen, for snapshots."""

from sonia_tui.engines.events import (
    Approval,
    Assistant,
    Caption,
    ContextUsed,
    Latency,
    Levels,
    Loading,
    Metrics,
    Notice,
    Servers,
    ServerState,
    Source,
    Task,
    ToolUsed,
    Transcript,
    User,
)
from tests.app.tui.stage import NOW, READY

RECIPE = """For **two people** you need:

- 200 g of spaghetti
- 100 g of *pecorino*, finely grated
- black pepper

Keep a cup of the cooking water: see [the method](https://example.com/cacio)."""
LINES = (
    User("How do I make cacio e pepe?", "en", 1),
    Assistant(RECIPE, 2),
    User("Why does the cheese clump?", "en", 3),
    Assistant("Above about 65 °C its proteins tighten, so", 4, interrupted=True),
    User("Set a timer for nine minutes.", "en", 5),
    ToolUsed("set_timer", {"seconds": 540, "label": "pasta"}, True, "Timer t1 is set.", 7),
    Assistant("Nine minutes, starting now.", 8),
)
STAGES = {
    "end_of_turn": 210,
    "recognition": 150,
    "first_token": 95,
    "first_clause": 70,
    "synthesis": 55,
    "buffer": 32,
}
SKIPPED = Loading("recognition", "nemotron-3.5", "skipped", detail="needs 4 cores, and there are 2")
LOADING = (
    SKIPPED,
    Loading("recognition", "whisper-base", "ready"),
    Loading("voice", "en_US-kristin-medium", "warming"),
    Loading("language", "smollm2-360m", "downloading", 290_000_000, 724_000_000),
)
TALKING = (
    Transcript("restored", LINES),
    SKIPPED,
    *READY,
    *(Latency(total) for total in (540, 820, 430, 700, 380, 960, 510)),
    Latency(612, STAGES),
    Metrics(0.93, 0.3, 74, 80, barge_ins=1),
    ContextUsed(410, 1200),
    Levels(0.05, 0),
    Caption("and what wine goes with"),
    Task("t1", "timer", "pasta", "running", NOW + 512),
    Task("w2", "watch", "build status", "running", NOW + 4),
)
CAPITAL = "Its capital and largest city is Lima, on the desert coast."
PERU = Source(
    "library", "Peru", CAPITAL,
    "Peru is a country in western South America, between the Pacific Ocean and the basin of the "
    f"Amazon. {CAPITAL} The Andes run its whole length.\nArea: 1,285,216 km²\nCurrency: sol",
    "Wikipedia",
)  # fmt: skip
BARD = Source("model", "smollm2-360m", "Shakespeare wrote Hamlet.")
CITING = (
    *READY,
    User("Who wrote Hamlet?", "en", 1),
    Assistant(f"{BARD.quote} I have not checked that.", 2, sources=(BARD,)),
    User("What is the capital of Peru?", "en", 3),
    Assistant(CAPITAL, 4, sources=(PERU,)),
)
APPROVAL = Approval(
    "a1", "run_command", {"command": "mv notes.txt archive/", "reason": "Tidy up"}, NOW + 58
)
EMPTY = (
    SKIPPED,
    *READY,
    Metrics(0.03, 0, 1, 32),
    ContextUsed(90, 1200),
    Notice("info", "The language model is small, so it uses one tool at a time."),
)
RING = Task("t1", "timer", "pasta", "ringing")
SERVERS = Servers(
    (
        ServerState("git", "ready", "", ("git_status", "git_add", "git_commit"), ("git_status",)),
        ServerState("home", "failed", "It refused access (HTTP 401): put a valid token in it."),
        ServerState("docs", "starting"),
        ServerState("browser", "off"),
    )
)
