"""All the reading of prose that there is. It may suggest what to try or excuse a grader, and proves nothing."""

import re
from fractions import Fraction
from functools import cached_property

from ams.audit import values

SMALL = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_FREE = r"(does ?n.t|does not|do not|don't|won't|will not) (matter|count|mind)|(is|are) (ignored|free|irrelevant)"
_FREE += r"|egal|keine rolle|no importa|não importa|importe pas|sans importance|indiff|не важ|не имеет|不限|不区分"
_FINE = r"accept|allowed|\bfine\b|\bok(ay)?\b|welcome|optional|will do|both work|equally|permitted"
_FINE += r"|acept|aceit|accett|akzept|erlaubt|zulässig|autoris|допуск|принима|均可|都可以|可以"
_AMOUNT = r"(\d+(?:\.\d+)?(?:e-?\d+)?|\.\d+) ?(%|per ?cent)?"
_ONLY_A_FORM = (
    r"(single|json|csv|list|short|brief|final|line|(\w+ )?(answer|result|response|reply)"
    r"|(whole )?(number|integer|decimal|fraction|float|letter|word|value)( only| alone|[.,]|$| with no| rounded))"
)
_PATTERNS = {
    "many_results": (
        r"(return|print|output) any\b|\bany (valid|such(?! (way|form))|one\b|of the|index|pair|answer|solution|correct)"
        r"|more than one (\w+ )?answer"
        r"|(several|many|multiple) (\w+ )?(answers|solutions)|n'importe l|cualquiera|beliebige[ns]? (?!reihen)"
    ),
    "english": r"\b(the|what|which|how|is|of|and|your|with|write|give|compute|find|solve)\b",
    "many_answers": (
        r"\b(name|give|find|pick|choose|provide|output|return|print|suggest|invent|construct|make up|think of)"
        rf" (me )?(any|some|(an?|one)(?! {_ONLY_A_FORM}))\b"
        r"|(abbreviation|alias|synonym)\w* (are|is) (accept|fine|allow)"
        r"|\b(give|find|name|pick|choose|write) (two|three|four|five|\d+|\w and \w)\b[^.]*\b(that|whose|with|which)\b"
        r"|any (string|text|name|word)|of your (own )?choice"
        r"|\bany (valid|such(?! (way|form))|one|of the)|an example of|more than one"
        r"|(several|many|multiple) (\w+ )?(answer|solution)"
        r"|\b(nenne|gib|donne[zr]?|cite[zr]?|nombra|escribe|dame) (un|ein|irgend)"
        r"|beliebige[ns]? (?!reihen)|n'importe quel(?! ordre)"
        r"|cualquier (?!orden)|任意|любо"
    ),
    "composes": (
        r"\b(write|compose|draft|create|describe|summari[sz]e|respond)\b[^.]*\b(sentence|poem|story|paragraph|text|message|advert"
        r"|greeting|haiku|slogan|essay|note|line|email|tweet|description|review|password)|must (contain"
        r"|include|mention|use)"
        r"|\b(contain|includ|mention|us)(e|es|s|ing)? the (key)?(word|phrase|term)|enthält|contenant|contien"
        r"|conteng|incluy|包含"
    ),
    "bare": (
        r"\b(only|alone|just|nothing else|bare|exactly|single|one word|no other|no expl|without (any )?expl)"
        r"|\b(nur|seul|uniquement|s[oó]lo|únicamente|apenas|somente|soltanto|alleen)|только|[只仅]|のみ|だけ"
    ),
    "reads_last": (
        r"\b(last|final)\b (\w+ )?(number|integer|value|word|letter|line|one|figure|thing)"
        r"|\b(end|finish|conclude|close)s?\b"
        r"|derni|termin|letzte|ende\b|[uú]ltim|al final|последн|最后|最後"
    ),
    "reads_first": (
        r"\bfirst (\S+ )?(number|integer|word|letter|line|block|tag)|\b(begin|start|lead)\w* (\w+ ){0,2}with"
        r"|on top"
    ),
    "shows_working": r"step.by.step|show (your|the) (work|reason)|\breason|\bexplain|\bthink|work (it )?(out|through)",
    "any_case": (
        rf"(majuscul|mayúscul|maiúscul|casse|schreibung|регистр)[^.]*({_FREE})|不区分大小写"
        rf"|case.insensitive"
        rf"|(any|either|ignor\w+|regardless of|without regard to|irrespective of) (\w+ )?(case|capital)"
        rf"|(case|capital\w+)\b[^.]{{0,30}}({_FREE})"
    ),
    "fixed_case": (
        r"case.sensitive|(upper|lower|title|camel|snake).?case|capitali[sz]|capitals|capital letter|all caps|exact"
        r"|verbatim|\bcase\b|symbol|revers|backward|decod|encod|cipher|\bprints?\b|\bstring\b|ma[jy][uú]scul|min[uú]scul|groß|klein"
    ),
    "any_order": (
        rf"beliebiger reihenfolge|(n'importe quel|cualquier|qualquer|qualsiasi) ord|любом порядке|任意顺序|順不同"
        rf"|(reihenfolge|ordre|orden|ordem|порядок|顺序)[^.]*({_FREE})"
        rf"|(any|either|whatever|no particular|arbitrary) order|order\b[^.]{{0,40}}({_FREE})|unordered"
        rf"|neither the order"
    ),
    "ordered": (
        r"\b(in|same|the|that|this|by) (\w+ )?order\b|ordered|order (of|by|them)|\bsort|ascend|descend"
        r"|increas|decreas|sequence|\brank|first|\bthen\b|\bnext\b|alphabet|revers|rotat"
        r"|path|steps|smallest|largest|coordinate|point|vector|respectively|running|cumulat|prefix|interleav|position|\bmerge"
    ),
    "lists_all": (
        r""
        r"\b(all|every|which|set of|roots|solutions|divisors|factors|list the|name the|distinct|unique|both)\b"
    ),
    "any_form": (
        rf"[eéä]quivalent|(fracci|fraç|bruch|brüch|d[eé]cimal|dezimal|дроб|分数)[^.]*({_FINE})|({_FINE})[^.]*(fracci|fraç|d[eé]cimal)"
        rf"|any (\w+ )?(form|format|notation|spelling|way of writing)|need not be simplif"
        rf"|(fraction|decimal|comma|separator|form)[^.]{{0,50}}({_FINE})"
        r"|fraction or (as )?(an? )?decimal|decimal or (as )?(an? )?fraction|with or without"
    ),
    "fixed_form": (
        r"digits|integer|whole number|lowest terms|simplest|simplif|reduced|as an? (\w+ )?(fraction|decimal)"
        r"|decimal place|exact"
        r"|\bplain\b|\bno (comma|unit|separator|symbol|sign|space)|without|format|in the form|\blike\b|e\.g\."
        r"|expand|factor|<\w+>(?!.*</)"
    ),
    "limits_length": r"\d+ (words|characters|tokens|sentences)|concise|brief|\bshort|length",
    "rounds": r"round|nearest|decimal place|significant|\bd\.?p\b",
    "leeway": (
        r"within|between|\bfrom\b|toleran|approx|about|roughly|estimat|\brange|at (least|most)|greater|less"
        r"|more than|fewer"
        r"|above|below|under|\bover\b|larger|smaller|exceed|error|slack|margin|accura|precis|±|\+/?-|[<>≤≥]"
    ),
    "restricts_code": (
        r"(not|n't|cannot|never|without|avoid|\bno)\s(\w+ ){0,2}(us(e|ing)|import|call|loops?|librar|built-?in|recurs)"
        r"|must (use|be (recursive|iterative|written|implemented)|have|include)|\busing\b|recursive"
        r"|not (allowed|permitted)|disallowed|forbidden|prohibited|banned|\bo\(|\befficient"
    ),
    "restricts_style": (
        r"golf|one[- ]liner|\d+ lines|(file|code|source|solution|program)[^.]{0,60}\d+ (char|bytes|tokens)"
        r"|docstring|document|comment|type (hint|annot)|pep ?8|\blint|style|line of (code|python)"
    ),
}


class Hints:
    """`hints.bare` is whether the task seems to ask for the answer alone, and so on for each name in the table."""

    def __init__(self, prompt: str) -> None:
        self.prompt, self.text = prompt, " ".join(prompt[:20_000].casefold().split())

    def __getattr__(self, name: str) -> bool:
        if name not in _PATTERNS:
            raise AttributeError(name)
        self.__dict__[name] = found = self.says(_PATTERNS[name])
        return found

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.text))

    def admits(self, pattern: str) -> bool:
        """Whether it speaks of something, and not in order to rule it out."""
        denial = r"(\bnon-?|(\b(not|never|no|without|cannot)|n't)  (\w+ ){0,2})$"
        found = list(re.finditer(pattern, self.text))
        return bool(found) and not any(re.search(denial, self.text[: each.start()][-40:]) for each in found)

    def grants(self, pattern: str) -> bool:
        """Whether one sentence speaks of something and leaves it free."""
        sentences = re.split(r"[.?!] ", self.text)
        return any(re.search(pattern, each) and re.search(f"{_FINE}|{_FREE}|\\bmay\\b", each) for each in sentences)

    @property
    def leaves_form_open(self) -> bool:
        """Silence counts only in a language in which a restriction would have been noticed."""
        return self.any_form or (self.english and not self.bare and not self.fixed_form)

    @cached_property
    def in_digits(self) -> str:
        text = re.sub(rf"\b({'|'.join(SMALL)})\b", lambda word: str(SMALL.index(word[0])), self.text)
        return re.sub(r"10 ?(?:\^|\*\*) ?[{(]?(-?\d+)[})]?", r"1e\1", text)

    @cached_property
    def numbers(self) -> list[Fraction]:
        return values.numbers_in(re.sub(r"(?<=\d),(?=\d\d?\b)", ".", self.in_digits)) + values.numbers_in(self.text)

    def tolerance(self, answer: Fraction) -> Fraction | None:
        """How far from the answer it seems to allow a reply to be."""
        lead = (
            r"within|±|\+/?-|toleran\w+(?: of| is|:)?"
            r"|error (?:of|is|must be|may be|should be)(?: at most| up to| below| less than)?|accurate to"
            r"|off by (?:at most|up to)"
        )
        found = re.search(
            rf"(?:{lead})(?: an?| plus or minus| ±| \w+ error of)? ?\$?{_AMOUNT}(?! ?(decimal|sig))", self.in_digits
        )
        if not found or (amount := values.number(found[1])) is None:
            return None
        return (
            abs(answer) * amount / 100
            if found[2]
            else amount * (max(abs(answer), Fraction(1)) if self.says("relative") else 1)
        )

    def span(self, answer: Fraction) -> tuple[Fraction, Fraction] | None:
        """A stated range that holds the answer."""
        pattern = rf"(?:between|from) ({values.DECIMAL}) (?:and|to) ({values.DECIMAL})"
        pairs = [
            (values.number(low) or 0, values.number(high) or 0) for low, high in re.findall(pattern, self.in_digits)
        ]
        return next(((Fraction(low), Fraction(high)) for low, high in pairs if low <= answer <= high), None)
