"""A theory in sentences. Rules that read alike are said together, and what they share is said once."""

import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import groupby

from cospal_agent.agent.game import Signature
from cospal_agent.agent.readings import Reading, read
from cospal_agent.agent.schemas import (
    EQUALS,
    TRUE,
    And,
    Atom,
    Effect,
    Exists,
    Formula,
    Not,
    Or,
    Parameter,
    Schema,
    conjuncts,
    free_variables,
    negation,
    type_test,
)
from cospal_agent.agent.words import Phrase, Words, listed, literally

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth")
# A condition of one of these forms can stand in the noun phrase of its thing.
NOUN = re.compile(r"\{(\d)\} is an? (.+)")
ADJECTIVE = re.compile(r"\{(\d)\} is (\w+)")
POSSESSION = re.compile(r"\{(\d)\} is (of \{\d\}'s .+)")


def sentences(signature: Signature, schemas: Iterable[Schema]) -> list[str]:
    words, said, subject = Words(signature), [], None
    for schema in schemas:
        bodies = schema.precondition.parts if isinstance(schema.precondition, Or) else [schema.precondition]
        readings = read(signature, words, schema.name, bodies)
        heads = words.heads(schema.name)
        for head, alike in groupby(readings, lambda reading: reading.head):
            speech = Speech(words, head)
            said.append(speech.rules(schema.name, list(alike), subject))
            subject = speech.subject
        if readings and len(heads) == 1 and not heads[0].text:  # a game's own verb tells what it does
            said[-1] += "".join(f" {sentence}" for sentence in speech.effects(schema.effects))
    return said


class Speech:
    """One sentence or a few about the things of a head. It remembers what it has called each."""

    def __init__(self, words: Words, head: Phrase) -> None:
        self._words, self._head = words, head
        self._nouns: dict[Hashable, str] = {}
        self._pronouns: dict[Hashable, str] = {}
        self.subject: str | None = None  # with which the sentence begins, if its verb is the game's own

    def rules(self, action: str, readings: Sequence[Reading], earlier_subject: str | None) -> str:
        def is_shared(condition: Formula) -> bool:
            return all(condition in (*reading.conditions, *reading.implied) for reading in readings)

        needed = dict.fromkeys(condition for reading in readings for condition in reading.conditions)
        # A variable of one rule is not that of another, whatever its name.
        shared = [c for c in needed if is_shared(c) and (len(readings) == 1 or self._is_about_head(c))]
        alternatives = [tuple(c for c in reading.conditions if c not in shared) for reading in readings]
        hints = list(filter(is_shared, readings[0].implied))
        names = [self._introduce(thing, shared, hints) for thing in self._head.things]
        if self._head.text.startswith("{0} "):
            self.subject = names[0]
            if self.subject == earlier_subject:
                names[0] = self._pronouns[self._head.things[0]] = "it"
        if self._head.text:
            start = self._head.text.format(*names)
        else:
            start = f"“{action.replace('_', ' ')}” is legal" + f" for {listed(names)}" * bool(names)
        alternatives = list(dict.fromkeys(alternatives)) if all(alternatives) else []
        return _sentence(start + self._conditions(shared, alternatives))

    def effects(self, effects: Sequence[Effect]) -> list[str]:
        said, known = [], self._nouns
        for condition in sorted(
            dict.fromkeys(effect.condition for effect in effects), key=lambda c: c != TRUE
        ):
            self._nouns = known.copy()
            opening = "then" if condition == TRUE else f"if {self._say(condition, 'any')} beforehand, then"
            changes = [
                self._say(e.atom if e.adds else Not(e.atom), "every").replace(" is not ", " is no longer ")
                for e in sorted(effects, key=lambda effect: not effect.adds)
                if e.condition == condition
            ]
            said.append(_sentence(f"{opening} {listed(changes)}"))
        return said

    def _conditions(self, shared: list[Formula], alternatives: list[tuple[Formula, ...]]) -> str:
        if not alternatives and len(shared) == 1 and isinstance(shared[0], Not):
            shared, alternatives = [], [tuple(shared)]
        parts = [f"if {self._say(And(tuple(shared)))}"] if shared else []
        if alternatives and all(len(a) == 1 and isinstance(a[0], Not) for a in alternatives):
            parts.append(f"unless {self._say(And(tuple(negation(a[0]) for a in alternatives)))}")
            alternatives = []
        known, options = self._nouns, []
        for alternative in alternatives:
            self._nouns = known.copy()
            options.append(self._say(And(alternative)))
        self._nouns = known
        if options:
            parts.append(
                "and either " + ", or ".join(options) if shared else "if " + ", or if ".join(options)
            )
        return "".join(f", {part}" for part in parts)

    def _introduce(self, thing: Parameter, conditions: list[Formula], hints: list[Formula]) -> str:
        """The thing's noun phrase. The conditions that go into it are taken off the list."""

        def fitting(form: re.Pattern, among: list[Formula]) -> list[tuple[Formula, str]]:
            found = []
            for condition in among:
                text, terms = self._text(condition)
                match = form.fullmatch(text)
                if match and terms[int(match[1])] == thing and set(terms) <= {thing, *self._nouns}:
                    found.append((condition, self._filled(match[2], terms, skipping=thing)))
            return found

        adjectives, after = fitting(ADJECTIVE, conditions), fitting(POSSESSION, conditions)
        nouns = (fitting(NOUN, conditions) or fitting(NOUN, hints))[:1]
        noun = nouns[0][1] if nouns else self._words.noun(thing.type)
        unlike = [
            Not(Atom(EQUALS, pair)) for other in self._nouns for pair in ((other, thing), (thing, other))
        ]
        unlike = [condition for condition in unlike if condition in conditions and len(self._nouns) == 1]
        used = [*unlike, *(condition for condition, _ in (*adjectives, *nouns, *after))]
        conditions[:] = [condition for condition in conditions if condition not in used]
        plain = re.split(" of | that ", noun)[0]
        earlier = list(self._nouns.values()).count(plain)
        self._nouns[thing] = plain
        phrase = " ".join([", ".join(word for _, word in adjectives), noun, *(words for _, words in after)])
        if unlike:
            return f"another {phrase.strip()}"
        return _with_article(_ordinal(earlier, phrase.strip()) if earlier else phrase.strip())

    def _say(self, formula: Formula, article: str = "") -> str:
        """A variable that is new to the sentence gets the `article`, or "a"."""
        text, terms = self._text(formula)
        if text:
            return self._filled(text, terms, article)
        match formula:
            case Exists(variables, part):
                said = self._say(part, article)
                for variable in variables:
                    self._nouns.pop(variable, None)
                return said
            case Not(Exists(variables, Atom())) if len(variables) == 1:
                return self._say(formula.part, "no")
            case Not(part):
                return f"it is not so that {self._say(part)}"
            case Or(parts):
                return "either " + listed([self._say(part, article) for part in parts], "or")
        return listed([self._say(part, article) for part in conjuncts(formula)])

    def _text(self, formula: Formula) -> tuple[str, tuple]:
        """The text and the terms of a literal; no text for any other formula."""
        holds = not isinstance(formula, Not)
        part = formula.part if isinstance(formula, Not) else formula
        if test := type_test(part):
            noun = literally(_with_article(self._words.noun(test[1])))
            return f"{{0}} is {'not ' * (not holds)}{noun}", test[:1]
        return (self._words.phrase(part).said(holds), part.args) if isinstance(part, Atom) else ("", ())

    def _filled(self, text: str, terms: tuple, article: str = "", skipping: Parameter | None = None) -> str:
        subject = self._head.things[:1] if self._head.text else ()
        for place, term in enumerate(terms):
            text = text.replace(f"{{{place}}}'s", "its") if term in subject else text
        return text.format(
            *("" if skipping and term == skipping else self._name(term, article) for term in terms)
        )

    def _name(self, term: Hashable, article: str) -> str:
        if not isinstance(term, Parameter):
            return str(term)
        if term in self._pronouns:
            return self._pronouns[term]
        if term in self._head.arguments and term not in self._nouns:
            return term.name
        noun = self._nouns.get(term) or self._words.noun(term.type)
        alike = [thing for thing, other in self._nouns.items() if other == noun]
        if term not in self._nouns:
            self._nouns[term] = noun
            return (
                f"{article} {noun}"
                if article
                else _with_article(_ordinal(len(alike), noun) if alike else noun)
            )
        if len(alike) > 1:
            return f"the {_ordinal(alike.index(term), noun)}"
        return f"{'the' if term in self._head.things[:1] or not self._head.text else 'that'} {noun}"

    def _is_about_head(self, condition: Formula) -> bool:
        return set(free_variables(condition)) <= {*self._head.things, *self._head.arguments}


def _ordinal(index: int, noun: str) -> str:
    return f"{ORDINALS[index] if index < len(ORDINALS) else f'{index + 1}th'} {noun}"


def _with_article(phrase: str) -> str:
    return f"{'an' if re.match(r'[aeiou]|x$', phrase, re.IGNORECASE) else 'a'} {phrase}"


def _sentence(text: str) -> str:
    return f"{text[0].upper()}{text[1:]}."
