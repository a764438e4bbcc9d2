"""How well and how soon she answers from sources, in the whole app. See docs/knowledge.md.

python -m tests.benchmarks.knowledge FILE...    files of tests/benchmarks/knowledge_cases
python -m tests.benchmarks.knowledge large_zim | many_documents | many_notes | resources
"""

import json
import random
import statistics
import sys
import tempfile
import time
import tomllib
from collections import Counter
from itertools import accumulate
from pathlib import Path

import psutil
from spellchecker import SpellChecker

from sonia_tui.app.session.tally import percentile
from sonia_tui.config.strings import tr_in
from tests.benchmarks.talk import has
from tests.support.documents import write_document, write_folder
from tests.support.outside import SHARED
from tests.support.running import Running
from tests.support.waiting import wait_until
from tests.support.zim import article, write_zim

REAL_ZIM = SHARED / "knowledge/zim/wikipedia_en_ray_charles_mini_2020-03.zim"
CASES = Path(__file__).parent / "knowledge_cases"
ASKED = 200
OFFERS = [tr_in(language, "knowledge.offer") for language in ("en", "it")]


def started(folder, *flags, notes=()):
    (folder / "data").mkdir(exist_ok=True)
    (folder / "data/notes.json").write_text(json.dumps({"v": 1, "notes": [*notes]}))
    app = Running("--text", "--data-dir", folder / "data", *flags)
    app.expect("ready")
    return app


def ask(app, words):
    """The reply, the quote of a source of the user's or the library's, and the time until that."""
    start, began = len(app.events), time.perf_counter()
    app.type(words)
    while not any(each["type"] in ("source", "assistant") for each in app.events[start:]):
        time.sleep(0.001)
    ms = (time.perf_counter() - began) * 1000
    [reply] = wait_until(lambda: [e for e in app.events[start:] if e["type"] == "assistant"])
    own = (each for each in reply["sources"] if each["place"] or each["origin"] == "note")
    return reply["text"], next((each["quote"] for each in own), ""), ms


def accuracy(path, folder):
    cases, counts = tomllib.loads(path.read_text("utf-8")), Counter()
    flags = ["--locale", "it" if "_it" in path.stem else "en"]
    flags += ["--library", REAL_ZIM] if "answered" in cases else []
    wanted = [(x["ask"], ";".join(x["any"])) for x in cases.get("answered", ())]
    wanted += [(x["ask"], x["note"].replace(";", "")) for x in cases.get("recalls", ())]
    with started(folder, *flags, notes=cases.get("notes", ())) as app:
        for question, answers in [*wanted, *((each, "") for each in cases["unanswered"])]:
            reply, quote, _ = ask(app, question)
            verdict = "right" if answers and has(reply, answers) else "wrong"
            verdict = verdict if quote else "declined"
            if reply in OFFERS:
                is_it = answers and has(ask(app, "ok")[0], answers)
                verdict = "offered the note" if is_it else "offered another"
            counts[verdict if answers else f"unanswerable, {verdict}"] += 1
            if verdict != ("right" if answers else "declined"):
                print(f"{verdict}: {question}\n    {reply}", file=sys.stderr)
            app.type("/clear")
            app.expect("transcript", counts.total(), reason="cleared")
    return dict(counts)


def timed(app, questions):
    ask(app, questions[0][0])  # it waits for the models
    turns = [(*ask(app, question), answer) for question, answer in questions]
    times = [ms for _, quote, ms, _ in turns if quote]
    right = sum(has(reply, answer) for reply, _, _, answer in turns)
    figures = {"p50_ms": statistics.median(times), "p95_ms": percentile(times, 0.95)}
    return {**figures, "right": right, "answered": len(times), "asked": len(turns)}


def generated_zim(path, count=50_000):
    """Articles of English words at their real frequencies, each with facts about a made-up name."""
    chance, frequent = (
        random.Random(0),
        SpellChecker().word_frequency.dictionary.most_common(40_000),
    )
    words, weights = [word for word, _ in frequent], [*accumulate(n for _, n in frequent)]
    names, questions = [word.title() for word in words[4_000:] if word.isalpha()], []

    def prose(sentences):
        lines = (chance.choices(words, cum_weights=weights, k=22) for _ in range(sentences))
        return " ".join(" ".join(line).capitalize() + "." for line in lines)

    def pages():
        for name in {" ".join(chance.sample(names, 2)): 0 for _ in range(count)}:
            founder, year = " ".join(chance.sample(names, 2)), str(chance.randint(1500, 1990))
            people = f"{chance.randint(1_000, 900_000):,}"
            questions.append(
                chance.choice([
                    (f"When was {name} founded?", year), (f"who founded {name.lower()}", founder),
                    (f"What is the population of {name}?", people), (f"What is {name}?", "town"),
                ])
            )  # fmt: skip
            opening = f"{name} is a town. It was founded in {year} by {founder}. {prose(2)}"
            rows = {label: prose(1)[:40] for label in chance.sample(names, 12)}
            yield article(name, opening, prose(4), prose(4), Population=people, **rows)

    write_zim(path, pages())
    return chance.sample(questions, ASKED)


def large_zim(folder):
    questions = generated_zim(folder / "large.zim")
    with started(folder, "--library", folder / "large.zim") as app:
        figures = timed(app, questions)
        return {**figures, "file_mb": (folder / "large.zim").stat().st_size / 1e6, **memory(app)}


def many_documents(folder):
    facts = write_folder(folder / "documents", 10_000)
    cache = ["--no-persist", "--library", folder / "documents"]
    with started(folder, *cache) as app:
        last = max(facts, key=lambda fact: str(fact.path))
        for fact in (last, facts[-1], *facts[::500]):
            wait_until(lambda fact=fact: ask(app, fact.question)[1] or time.sleep(1), 300)
        asked = random.Random(0).sample(facts, ASKED)
        figures = timed(app, [(fact.question, fact.answer) for fact in asked])
        edited = next(fact.path for fact in facts if fact.path.suffix == ".md")
        write_document(edited, "Canoe", [("", ["The canoe is kept behind the red barn."])])
        began = time.perf_counter()
        wait_until(lambda: ask(app, "Where is my canoe?")[1])
        return {**figures, "edit_to_answer_s": time.perf_counter() - began, **memory(app)}


def many_notes(folder):
    sets = [tomllib.loads(path.read_text("utf-8")) for path in sorted(CASES.glob("notes_?.toml"))]
    others = [f"{note} ({n})" for n in range(8) for each in sets[1:] for note in each["notes"]]
    with started(folder, notes=[*others, *sets[0]["notes"]]) as app:
        return timed(app, [(x["ask"], x["note"]) for x in sets[0]["recalls"]])


def memory(app):
    family = [psutil.Process(app.process.pid), *app.children()]
    return {"memory_mb": sum(each.memory_full_info().pss for each in family) / 1e6}


def resources(folder):
    """With no library and with one, in turns: the time until Ready, and memory after some talk."""
    cases = tomllib.loads((CASES / "zim_a.toml").read_text("utf-8"))
    runs = {"none": [], str(REAL_ZIM): []}
    for library in [*runs] * 3:
        began = time.perf_counter()
        with started(folder, "--no-persist", "--library", library) as app:
            ready_s = time.perf_counter() - began
            for case in cases["answered"][:15]:
                ask(app, case["ask"])
            runs[library].append((ready_s, memory(app)["memory_mb"]))
    medians = ([*map(statistics.median, zip(*each, strict=True))] for each in runs.values())
    return dict(zip(("without", "with"), medians, strict=True))


if __name__ == "__main__":
    measures = {each.__name__: each for each in (large_zim, many_documents, many_notes, resources)}
    for name in sys.argv[1:]:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            figures = measures[name](folder) if name in measures else accuracy(Path(name), folder)
        print(Path(name).stem, json.dumps(figures), flush=True)
