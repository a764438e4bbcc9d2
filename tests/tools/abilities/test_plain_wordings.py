import pytest
from hypothesis import given
from hypothesis import strategies as st

from sonia_tui.config.settings import Settings
from sonia_tui.tools.calling.validation import checked
from tests.support.workbench import Workbench


@pytest.fixture(scope="module")
def bench(tmp_path_factory):
    settings = Settings(data_dir=tmp_path_factory.mktemp("data"))
    bench = Workbench(settings)
    bench.toolbox.start()
    yield bench
    bench.toolbox.close()


def timer(seconds, label=None):
    return "set_timer", {"seconds": seconds} | ({"label": label} if label else {})


def note(text):
    return "add_note", {"text": text}


TIME = "get_datetime", {"part": "time"}
DATE = "get_datetime", {"part": "date"}
STATUS = "list_timers", {}
CANCEL = "cancel_timer", {}

ENGLISH = {
    " Set a timer for 5 minutes.": timer(300),
    "SET A TIMER FOR FIVE MINUTES!": timer(300),
    "Set a timer for 3 hours and 10 minutes.": timer(11_400),
    "Set a timer for 1 hour, 2 minutes, and 3 seconds": timer(3723),
    "Hey Sonya, could you please start a 5-minute timer?": timer(300),
    "Sonia, set a timer for twenty-five minutes, thanks.": timer(1500),
    "set a timer please for ninety seconds": timer(90),
    "Set a time or for, um, ten minutes.": timer(600),
    "set a timer for two thousand three hundred seconds": timer(2300),
    "timer for 1.5 hours": timer(5400),
    "timer for one point five hours": timer(5400),
    "timer for 1 1/2 hours": timer(5400),
    "timer for 1½ hours": timer(5400),
    "Set it timer for five minutes.": timer(300),
    "Set a time for an hour.": timer(3600),
    "timer 1h30m": timer(5400),
    "timer 10min": timer(600),
    "set a timer for an hour and a half": timer(5400),
    "set a timer for two and a half minutes": timer(150),
    "set a timer for 1 and a half hours": timer(5400),
    "set a timer for half an hour": timer(1800),
    "set a half-hour timer": timer(1800),
    "set a timer for half a minute": timer(30),
    "set a timer for a quarter of an hour": timer(900),
    "set a timer for three quarters of an hour": timer(2700),
    "set a timer for an hour and a quarter": timer(4500),
    "set a timer for an hour and three quarters": timer(6300),
    "set a timer for an hour twenty": timer(4800),
    "set a timer for a hundred and twenty seconds": timer(120),
    "set a timer for 1,000 seconds": timer(1000),
    "set a timer for a couple of minutes": timer(120),
    "set a timer for a minute": timer(60),
    "set a second timer for 8 minutes": timer(480),
    "set a 30 second timer": timer(30),
    "I need a ten minute timer": timer(600),
    "put 10 minutes on the timer": timer(600),
    "count down from 30 seconds": timer(30),
    "let me know when 5 minutes are up": timer(300),
    "Set a pasta timer for 9 minutes.": timer(540, "pasta"),
    "set a 9 minute pasta timer": timer(540, "pasta"),
    "Set a timer for 9 minutes for the pasta, please.": timer(540, "pasta"),
    "set a timer for the boiled eggs for 6 minutes": timer(360, "boiled eggs"),
    "set a timer for 5 minutes called Green Tea": timer(300, "Green Tea"),
    "start a timer named pizza for 12 minutes": timer(720, "pizza"),
    "Timer status.": STATUS,
    "time for status": STATUS,
    "How much time is left?": STATUS,
    "how long is left on my timer": STATUS,
    "How's the timer doing?": STATUS,
    "do I have any timers running": STATUS,
    "how much time is left on the pasta timer": ("list_timers", {"label": "pasta"}),
    "Cancel timer.": CANCEL,
    "turn the timer off": CANCEL,
    "Stop my timer, please": CANCEL,
    "cancel the pasta timer": ("cancel_timer", {"label": "pasta"}),
    "cancel the five-minute timer": ("cancel_timer", {"label": "5 minutes"}),
    "cancel the timer for 5 minutes": ("cancel_timer", {"label": "5 minutes"}),
    "cancel the second timer": ("cancel_timer", {"label": "second"}),
    "cancel all of my timers": ("cancel_timer", {"all": True}),
    "cancel all but the pasta timer": ("cancel_timer", {"all": True, "keep": ["pasta"]}),
    "delete all my notes except the last": ("clear_notes", {"keep": ["last"]}),
    "pause the timer": ("change_timer", {"change": "pause"}),
    "Resume timer.": ("change_timer", {"change": "resume"}),
    "add two more minutes to the timer": ("change_timer", {"change": "add", "seconds": 120}),
    "take 1 minute off the 5 minute timer": (
        "change_timer",
        {"change": "subtract", "seconds": 60, "label": "5 minutes"},
    ),
    "extend the 5 minute timer by an hour": (
        "change_timer",
        {"change": "add", "seconds": 3600, "label": "5 minutes"},
    ),
    "What time is it?": TIME,
    "What’s the time now, Sonia?": TIME,
    "can you tell me what time it is": TIME,
    "have you got the time": TIME,
    "What's today's date?": DATE,
    "what day is it today": DATE,
    "what day of the week is it": DATE,
    "what's the date and time": ("get_datetime", {"part": "both"}),
    "Take a note: Call Dr. O'Neil at 5:30, re: the X-ray.": note(
        "Call Dr. O'Neil at 5:30, re: the X-ray"
    ),
    "Note that I don't like olives.": note("I don't like olives"),
    "make a note to boil the eggs for five minutes": note("boil the eggs for five minutes"),
    "Add oat milk to my notes, please.": note("oat milk"),
    "write down that Zoë owes me $5 (cash)": note("Zoë owes me $5 (cash)"),
    'add a note saying "Buy stamps."': note("Buy stamps"),
    "write a note: dolphins sleep": note("dolphins sleep"),
    "note: -5 degrees tonight 🥶": note("-5 degrees tonight 🥶"),
    "note: please water the plants": note("please water the plants"),
    "Remember that the spare key is with Sonia": note("the spare key is with Sonia"),
    "take a note, set a timer for 5 minutes": note("set a timer for 5 minutes"),
    "Read my notes.": ("list_notes", {}),
    "what's in my notes": ("list_notes", {}),
    "delete note two": ("remove_note", {"index": 2}),
    "delete the 2nd note": ("remove_note", {"index": 2}),
    "remove the last note": ("remove_note", {"index": -1}),
    "delete the note about the milk": ("remove_note", {"text": "milk"}),
    "restore that note": ("restore_note", {}),
    "Delete all my notes.": ("clear_notes", {}),
}
ITALIAN = {
    "Imposta un timer di 5 minuti.": timer(300),
    "Sonia, mi metti un timer di ventitré minuti, per favore?": timer(1380),
    "puoi impostare un timer da un quarto d'ora": timer(900),
    "timer di tre quarti d’ora": timer(2700),
    "metti un timer di mezz'ora": timer(1800),
    "metti un timer di un'ora e mezza": timer(5400),
    "metti un timer di un'ora e un quarto": timer(4500),
    "avvia un timer di due minuti e mezzo": timer(150),
    "timer di un'ora e dieci": timer(4200),
    "timer di 1,5 ore": timer(5400),
    "timer di centottanta secondi": timer(180),
    "timer di ventun minuti": timer(1260),
    "fai partire un conto alla rovescia di un minuto": timer(60),
    "avvisami fra una decina di minuti": timer(600),
    "imposta un timer di 9 minuti per la pasta": timer(540, "pasta"),
    "metti un timer per il tè di tre minuti": timer(180, "tè"),
    "Quanto manca?": STATUS,
    "quanto tempo manca al timer": STATUS,
    "stato del timer": STATUS,
    "quanto manca al timer della pasta": ("list_timers", {"label": "pasta"}),
    "Annulla il timer.": CANCEL,
    "ferma il timer di cinque minuti": ("cancel_timer", {"label": "5 minuti"}),
    "cancella l'ultimo timer": ("cancel_timer", {"label": "ultimo"}),
    "cancella tutti i timer": ("cancel_timer", {"all": True}),
    "metti in pausa il timer": ("change_timer", {"change": "pause"}),
    "aggiungi un minuto al timer": ("change_timer", {"change": "add", "seconds": 60}),
    "Che ore sono?": TIME,
    "mi sai dire che ora è": TIME,
    "Che giorno è oggi?": DATE,
    "quanti ne abbiamo": DATE,
    "Prendi nota: comprare il caffè da Nicolò.": note("comprare il caffè da Nicolò"),
    "annota che l'auto è in Via Roma": note("l'auto è in Via Roma"),
    "aggiungi il latte alle mie note": note("il latte"),
    "Leggimi le note.": ("list_notes", {}),
    "elimina la nota numero tre": ("remove_note", {"index": 3}),
    "cancella l'ultima nota": ("remove_note", {"index": -1}),
    "cancella la nota sull'auto": ("remove_note", {"text": "auto"}),
    "cancella tutte le note": ("clear_notes", {}),
}
FOR_THE_MODEL = [
    "",
    "please",
    "hmm, okay",
    "stop",
    "don't set a timer",
    "Don't set a timer for 5 minutes.",
    "please do not set a 5 minute timer",
    "no timer for 5 minutes",
    "never cancel the timer",
    "I told him to set a timer for 5 minutes",
    "My oven timer for 5 minutes broke",
    "how do I set a timer for 5 minutes",
    "should I set a timer for 5 minutes",
    "cancel the timer if it rains",
    "set a timer",
    "set a timer for 5",
    "set a timer for -5 minutes",
    "set a timer for 5-10 minutes",
    "set a timer for 5 to 10 minutes",
    "set a timer for 5 minutes, 10 minutes",
    "set a timer for 5 minutes, no, 10 minutes",
    "set a timer for 5 minutes and tell me a joke",
    "set a timer for 5 minutes for pasta and 10 minutes for rice",
    "set a timer for twenty twenty minutes",
    "remind me in 5 minutes to, oh never mind",
    "what time is the meeting",
    "how much time is left in the game",
    "note taking apps are great",
    "Write a short note about dolphins",
    "create a note of thanks for my teacher",
    "scrivi una nota sui delfini",
    "take a note",
    "take a note for me please",
    "make a note of that",
    "write that down",
    "don't write down my password",
    "Remember that time we went to Rome?",
    "don't delete my notes",
    "non impostare un timer di 5 minuti",
    "non cancellare le note",
    "niente timer di 5 minuti",
    "come si imposta un timer di 5 minuti",
    "quanto manca alla fine della partita",
    "prendi nota",
]


@pytest.mark.parametrize(
    ("text", "language", "expected"),
    [(text, "en", expected) for text, expected in ENGLISH.items()]
    + [(text, "it", expected) for text, expected in ITALIAN.items()],
)
def test_a_request_becomes_a_valid_call_in_its_own_language(bench, text, language, expected):
    call, matched_in = bench.instant(text, "it" if language == "en" else "en")
    assert (call.name, call.arguments) == expected
    assert matched_in == language or bench.instant(text, language)[1] == language
    spec = next(spec for spec in bench.toolbox.menu.specs() if spec.name == call.name)
    assert checked(call.arguments, spec)[1] is None


@pytest.mark.parametrize("text", FOR_THE_MODEL)
def test_anything_else_is_left_to_the_model(bench, text):
    assert bench.instant(text, "en") is None


def test_the_turns_language_settles_a_request_that_fits_both(bench):
    assert [bench.instant("timer 5 min", each)[1] for each in ("en", "it")] == ["en", "it"]


@pytest.mark.parametrize("before", ["don't", "never", "she said", "why", "non", "ha detto"])
def test_no_request_matches_when_negated_or_quoted(bench, before):
    assert [text for text in ENGLISH | ITALIAN if bench.instant(f"{before} {text}", "en")] == []


@given(st.integers(0, 23), st.integers(0, 59), st.integers(1, 59))
def test_the_parts_of_a_length_add_up(bench, hours, minutes, seconds):
    text = f"timer di {hours} ore, {minutes} minuti e {seconds} secondi"
    call, _ = bench.instant(text, "it")
    assert call.arguments == {"seconds": hours * 3600 + minutes * 60 + seconds}


@given(st.sampled_from(["", "note: ", "timer for ", "delete note ", "annota "]), st.text())
def test_no_text_breaks_the_matcher_or_makes_an_invalid_call(bench, start, rest):
    if match := bench.instant(start + rest, "en"):
        spec = next(spec for spec in bench.toolbox.menu.specs() if spec.name == match[0].name)
        assert checked(match[0].arguments, spec)[1] is None
