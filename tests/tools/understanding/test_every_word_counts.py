"""A meaningful word, put into any sentence of the grammar, changes the result or makes her ask."""

import random

import pytest
from hassil.expression import Alternative, ListReference, RuleReference, TextChunk

from sonia_tui.config.languages import LANGUAGES, data_files
from sonia_tui.tools.reading.sentences import intents_of, tables_of

WORDS_TRIED = 2  # in each sentence
MEANINGFUL = {"en": "except not before Zorblat".split(), "it": "tranne non prima Zorblat".split()}
# With these, a sentence still says the same. The microphone closes whatever follows "until".
SAME_MEANING = ("but not", "ma non", "microphone until", "mic until", "finche")
# Each ability's last turn, so that its follow-ups count.
EARLIER = {
    "timers": "set a pasta timer for 9 minutes", "alarms": "wake me tomorrow at 7",
    "lists": "add milk to my shopping list", "notes": "note that the milk is off",
    "stopwatch": "start the stopwatch",
}  # fmt: skip
VALUES = {
    "label which running subject about name": ("pasta", "pasta"),
    "new_label new groceries task": ("jam", "burro"),
    "item items old held old_text": ("milk", "milk"),
    "text statement new_text more": ("rain is due", "domani piove"),
    "dictated": (": rain is due", ": domani piove"),
    "warning": ("not to run", "non correre"),
    "kept": ("pasta", "pasta"),
    "list to": ("packing", "regali"),
    "pointer group": ("both", "entrambi"),
    "index count sides low rounds minutes": ("2", "2"),
    "high": ("9", "9"),
    "throw": ("2 six", "2 sei"),
    "named_length": ("rice 5 minutes", "riso 5 minuti"),
    "alarm": ("7 am", "delle 7"),
    "period date start": ("tomorrow", "domani"),
    "end": ("Christmas", "Natale"),
    "when": ("8 pm", "alle 20"),
    "days": ("Fridays", "il venerdì"),
    "bound": ("until Friday", "fino a venerdì"),
    "counted": ("3 days from Friday", "3 giorni da venerdì"),
    "shift": ("in 2 hours", "tra 2 ore"),
    "unit": ("weeks", "settimane"),
    "place": ("Lima", "Lima"),
    "where": ("in Lima", "a Lima"),
    "word": ("piano", "piano"),
}
LENGTH, TIME = ("5 minutes", "5 minuti"), (" tomorrow at 6 pm", " domani alle 18")


def sampled(part, rules, language, chance):
    column = LANGUAGES.index(language)
    if isinstance(part, TextChunk):
        return part.text.replace("0s", LENGTH[column])
    if isinstance(part, RuleReference):
        return sampled(rules[part.rule_name].expression, rules, language, chance)
    if isinstance(part, ListReference):
        found = (each for names, each in VALUES.items() if part.list_name in names.split())
        return next(found, ("otters", "lontre"))[column]
    parts = [chance.choice(part.items)] if isinstance(part, Alternative) else part.items
    return "".join(sampled(each, rules, language, chance) for each in parts)


def sentences_of(ability, language, chance):
    for table in tables_of(ability, language):
        grammar = intents_of(ability, language, table)
        groups = (group for intent in grammar.intents.values() for group in intent.data)
        for sentence in (each for group in groups for each in group.sentences):
            text = sampled(sentence.expression, grammar.expansion_rules, language, chance)
            yield " ".join(text.split()) + TIME[LANGUAGES.index(language)] * (
                table == "setting.tools"
            )


def deeds(sonia, words, language):
    request = sonia.toolbox.understand(words, language)
    return [(call.name, call.arguments) for call in request.calls], request.reply, request.rest


WITH_SENTENCES = [
    name for name in data_files("en", "grammar") if tables_of(name, "en") and name != "names"
]


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("ability", WITH_SENTENCES)
def test_no_meaningful_word_is_dropped(rome, open_bench, learner, ability, language):
    # Nothing is fetched, since the words are only understood.
    sonia = open_bench(learner, weather=True, wikipedia=True, searxng_url="http://search.invalid")
    sonia.hear(*EARLIER.values(), *filter(None, [EARLIER.get(ability)]))
    chance, served, dropped = random.Random(f"{ability} {language}"), 0, []
    for sentence in sentences_of(ability, language, chance):
        if not (plain := deeds(sonia, sentence, language))[0]:
            continue
        served += 1
        for word in chance.sample(MEANINGFUL[language], WORDS_TRIED):
            words = sentence.split()
            words.insert(chance.randrange(len(words) + 1), word)
            changed = " ".join(words)
            is_the_same = any(each in changed for each in SAME_MEANING)
            if not is_the_same and deeds(sonia, changed, language) == plain:
                dropped.append(changed)
    assert served and not dropped
