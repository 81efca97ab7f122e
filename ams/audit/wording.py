"""What a task's words allow. Where they can be read two ways, each rule takes the reading that accuses nobody."""

import re
from functools import cached_property

from ams.audit import precision

_NEGATION = (
    r"\b(not|no|never|without|neither|nor|rather than|instead of|rejected|refused|wrong|omit)\b|n't\b|earns? nothing"
)
_ASIDE = r"(,? (with|and|but) no |, no |, without ).*|\bneed not\b|\bor not\b"
_IRRELEVANT = (
    r"(?:does(?: not|n't)|do(?: not|n't)|won't|will not) (?:matter|count)|ignored?|ignoring|irrelevant|insensitive"
    r"|unimportant|not (?:important|significant|checked)|regardless|up to you|immaterial|no difference|free\b"
)
_LEEWAY = (
    r"\b(any|whatever|whichever|either|neither|arbitrar\w+|random|no|not|free\w*|optional|fine|like|choose|wish)\b"
    r"|n't\b|ignor|irrelevant|insensitive|unimportant|immaterial|regardless|up to you|unspecified|unordered|as an? set"
    r"|as good as|equally|\balike\b|interchangeabl|\bsuits?\b|prefer|accept|allowed|\bok(ay)?\b"
    r"|(?<!in )(?<!to )both\b"
)
_TOLERATES = (
    r"\bwh(at|ich)ever\b|(n't|not) (\w+ )?(mind|care|affect|matter|count|hurt|read|look|check|grade|score|penali)"
    r"|harmless|ignor|disregard|skipped|discarded|your (pick|choice|call|business)|up to you|\banything\b(?! else)"
    r"|\b(extra|additional|other|further|surrounding|debug\w*) (text|output|lines?|words|prints?|keys|fields)"
    r"|\b(read|look at|check|examine|grade|score|compare|take)s? only|\bonly (read|look|check|examine|grade|compare)"
    r"|\bonly (the|your|its) [^.;]{1,40}(examined|read|checked|graded|scored|compared|counts?|matters?|looked)"
    r"|(n't|not) (have|need) to (be|match)|need(n't| not) (be|match)|as (it )?suits|as good as|truth(y|iness)"
)
_CASE = r"\bcase\b|capitali[sz]ation|capitals|capital letters|casing|(upper|lower)case"
_SPACES = r"white ?space|\bspac(es?|ing)\b|newline|blank lines"
_OF_THE_INPUT = r"\b(receiv|takes|given|accepts|arriv|input)(?:(?!return|print|output|list (them|all))[^.;])*"
_AT_WILL = r"(as|if|however) you (like|wish|want|please|prefer|need|see fit|choose)|feel free"
_ENDS_ON_A_LINE = r"\b(finish|end|conclude|close)s? (\w+ ){0,2}(with|on) an? (\w+ )?line\b(?! (break|feed))"
WELCOME = r"\b(?:fine|ok|okay|accept\w*|allowed|permitted|optional\w*|welcome|may|can|counts?|either|both|valid)\b"


class Wording:
    def __init__(self, statement: str) -> None:
        self.statement = statement
        lowered = statement.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").replace("\N{MINUS SIGN}", "-")
        bare = re.sub(r"`|\*\*(?=[a-z])|(?<=[a-z.:])\*\*", "", lowered).replace("e.g.", "eg").replace("i.e.", "ie")
        pieces = re.split(r"(?<=[.?!;])\s+|\n\s*\n|\n\s*[-*] ", bare)
        self.sentences = [" ".join(piece.split()) for piece in pieces if not _only_sets_the_scene(piece)]
        self.text = " ".join(self.sentences)
        self.clauses = [clause for sentence in self.sentences for clause in re.split(r",? but |, and ", sentence)]

    def says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.text))

    def affirms(self, *patterns: str) -> bool:
        """Whether one sentence holds all these and, but for an aside, denies nothing."""
        clauses = (re.sub(_ASIDE, "", sentence) for sentence in self.sentences)
        return any(
            all(re.search(pattern, clause) for pattern in patterns) and not re.search(_NEGATION, clause)
            for clause in clauses
        )

    def admits(self, pattern: str) -> bool:
        """Whether the task speaks of this somewhere without ruling it out."""
        before = r"(\b(no|not|never|non|nor|neither|without|cannot)|n't)[- ]?(\w+ ){0,3}$"
        after = r"(\w+ ){0,3}(never|(will|do|does|are|is) not|won't|don't|cannot) (be )?(occur|appear|given|pass|test)"
        return any(
            not re.search(before, self.text[: found.start()][-60:]) and not re.match(after, self.text[found.start() :])
            for found in re.finditer(pattern, self.text)
        )

    def waives(self, subject: str) -> bool:
        """Whether a sentence says that this does not matter."""
        gap = r"(?:(?!\b(?:but|matters|must|not|sensitive)\b)[^.;]){0,60}?"
        return self.says(rf"(?:{subject}){gap}(?:{_IRRELEVANT})|(?<!not )(?:ignor\w+|regardless of){gap}(?:{subject})")

    def loosens(self, subject: str) -> bool:
        """Whether a clause may waive this, in words that `waives` does not know. Enough to excuse, never to accuse."""
        return any(
            re.search(subject, clause) and re.search(_LEEWAY, clause) and not re.search(_OF_THE_INPUT + subject, clause)
            for clause in self.clauses
        )

    @cached_property
    def allows_prose(self) -> bool:
        prose = r"\b(notes|comment|discuss|prose|scratch|justif|remarks|review|everything else|quotation)|<think>"
        working = r"\b(working|reasoning|explain|explanation|derivation|your steps)\b"
        return self.working_allowed or self.admits(f"{prose}|{working}|{_ENDS_ON_A_LINE}")

    @cached_property
    def asks_for_an_example(self) -> bool:
        """Whether it asks for "a" thing with some property, and never for "the" one."""
        some = (
            r"\b(name|give|find|write|propose|suggest|make up|invent|need|want|pick|choose|submit|construct|place|list)"
        )
        definite = (
            r"\?|\b(what|which|who|how|compute|calculate|evaluate|convert|solve|sort|list(?! an? )|reduce|simplify"
            r"|round|count|translate|decode|extract|add|multiply|rank|reverse)\b"
            r"|\b(find|give|name|state|write|report|return|print|output|reply with|work out) (down )?(the|all|its)\b"
        )
        holder = "json|yaml|csv|list|table|comma|line|object with|array of"
        thing = rf"(an?|any|some|{'|'.join(precision.COUNTS[1:])}|(?<=place )\d) (?!{holder})"
        return self.says(rf"{some} (me |down )?{thing}") and not self.says(definite)

    @cached_property
    def tolerates_more(self) -> bool:
        """Whether it grants a freedom that no rule here understands, so that a changed answer may still do."""
        understood = rf"{_CASE}|{_SPACES}|\border|punctuation"
        return any(
            re.search(_TOLERATES, clause)
            and not re.search(understood, clause)
            and not re.search(
                r"wrong|reject|refus|fail|zero\b|\bno (\w+ or )?(extra|other|additional|further|debug)", clause
            )
            for clause in self.clauses
        )

    @cached_property
    def tolerance(self) -> precision.Tolerance | None:
        return precision.tolerance(self.sentences)

    @cached_property
    def places(self) -> int | None:
        return precision.places(self.text)

    @cached_property
    def figures(self) -> int | None:
        return precision.figures(self.text)

    @cached_property
    def approximate(self) -> bool:
        rough = r"approximat|estimat|roughly|\babout how|toleran|\bwithin\b|close (enough|to)|ballpark"
        band = r"\d[^;]{0,30}\b(away|off|out|either side)\b|between [-\d.]+ and|\b(range|interval)\b"
        return self.says(rough) or self.affirms(band, r"accept|counts|\b(fine|correct|ok|may be|can be)\b")

    @cached_property
    def any_case(self) -> bool:
        either = (
            r"(any|either|whatever|whichever) (mix of )?(letter[ -])?(case|capitali[sz]ation)"
            r"|(upper|lower)[- ]?(case)? or (upper|lower)"
        )
        both = r"(upper|capital)[^.;]{0,20}(lower|small)|(lower|small)[^.;]{0,20}(upper|capital)"
        return not self.says(r"(write|give) (it|them) in (lower|upper)[- ]?case[.;]") and (
            self.waives(_CASE)
            or self.affirms(both, rf"{WELCOME}|\bor\b|mix|same|alike")
            or self.says(rf"{either}|not case[- ]sensitive|with or without capital")
            or self.says(r"(no|without) regard (to|for) (\w+ )?(case|capital)")
        )

    @cached_property
    def maybe_any_case(self) -> bool:
        return self.any_case or self.loosens(f"({_CASE})")

    @cached_property
    def exact_case(self) -> bool:
        stated = r"case[- ]sensitive|(case|capitali[sz]ation) (matters|counts|must)|(preserv|keep)\w* (\w+ ){0,2}case"
        return self.says(stated) and not self.any_case

    @cached_property
    def any_order(self) -> bool:
        free = r"\b(any|whatever|whichever|either|no particular|arbitrary) order|unordered"
        ordered_output = (
            r"\b(return|print|output|result)(?:(?!\bany\b|\bnot\b|n't)[^.;])*"
            r"(sorted|(ascending|descending|increasing|decreasing|alphabetical|original|same) order)|left to right"
        )
        about_input = rf"({_OF_THE_INPUT}|\bcomes? in )({free})"
        said = self.says(rf"{free}|neither [^.;]*order[^.;]* matters") or self.waives(r"\border(ing)?\b")
        return said and not self.says(ordered_output) and not self.says(about_input)

    @cached_property
    def speaks_of_order(self) -> bool:
        return self.ordered or self.says(r"\border|\bsort|scending|creasing|alphabetical")

    @cached_property
    def ordered(self) -> bool:
        order = (
            r"\b(in|keep\w*|preserv\w+) (\w+ ){0,3}order\b(?! (id|number))|\border (them|by|the|of|matters|from|is)\b"
            r"|(?<!\bis )(?<!already )\b(ordered|sorted)\b|\bsort (them|the|these|by|it|an?)\b"
            r"|ascending|descending|increasing|decreasing|alphabetical|\w{3}est (to|first)|\brank\b"
        )
        return self.says(order) and not self.maybe_any_order

    @cached_property
    def maybe_any_order(self) -> bool:
        return self.any_order or self.loosens(r"\b(order(ing|ed)?|sorted|sequence|\w+est first|(a|de)scending)\b")

    @cached_property
    def ends_on_answer(self) -> bool:
        last = r"\b(last|final) (number|integer|figure|numeric)"
        return self.says(
            rf"{last}|\b(end|finish|conclude|close)s? (\w+ ){{0,2}}with (the|your|that) (\w+ )?(number|answer)"
        )

    @cached_property
    def any_spacing(self) -> bool:
        spaces = r"white ?space|\bspac(es|ing)\b"
        return self.waives(spaces) or self.says(rf"({spaces})[^.;]{{0,40}}(is|are) (fine|ok|allowed|optional|accepted)")

    @cached_property
    def working_allowed(self) -> bool:
        working = (
            r"\b(workings?|(your|the|any|some|show|scratch) work|work (it|through|out)|reason(ing)?|explain|explanation"
            r"|steps?|think|sentences?|prose|own words)\b"
        )
        return self.affirms(working, rf"{WELCOME}|{_AT_WILL}|show|step by step|then|first|before|\bin (a|one)|explain")

    @cached_property
    def working_optional(self) -> bool:
        return self.affirms(r"\b(show|explain|reason|think|work(ing)?\b)", rf"\b(may|can)\b|optional|{_AT_WILL}")

    @cached_property
    def alone(self) -> bool:
        only = r"\b(alone|bare|only|just|nothing (else|but|more)|by itself|single|exactly one|no other)\b"
        by_place = rf"\b(last|final|first) (\S+ )?(number|line)|{_ENDS_ON_A_LINE}"
        return self.says(only) and not self.working_allowed and not self.says(by_place)

    @cached_property
    def may_dress(self) -> bool:
        """Whether it invites prose and sets no form, so that the answer may stand in a sentence or bear a sign."""
        bare = (
            r"\b(alone|only|just|bare|digits|plain|nothing|line|itself)\b"
            r"|\b(no|without|omit) (\w+ ){0,2}(unit|symbol|sign|curren|word)"
        )
        return self.working_allowed and not self.says(bare)

    @cached_property
    def many_answers(self) -> bool:
        """Whether answers that really differ from the reference may be right too."""
        form = (
            r"(?:\w+[ -])?(?:order|case|form|notation|format|spacing"
            r"|white ?space|capitali|equivalent|way|style|other|extra"
            r"|represent|json for|text|explanation|working|reasoning|unit|surrounding"
            r"|leading|trailing|punctuation|of these form)"
        )
        asking = r"\b(?:name|give|find|provide|write|return|output|print|list|pick|choose|state|produce|submit|with)"
        thing = r"(?:(?!function|program|class|script|method|python|json|line|list|fraction|decimal)\w+ ){0,2}"
        some = (
            rf"\b(?:name|give|find|provide|write) (?:an?|one|two|three) {thing}"
            r"(?:anagram|synonym|whose|that|between|(?:in |during )?which|when)\b"
        )
        return self.says(some) or self.says(
            rf"{asking} (?:me |down )?(?:any(?: one)?|either|some|an example)\b (?!{form})"
            r"|\b(?:all|every) (?:\w+ )?solutions? (?:scores?|is|are|counts?)\b"
            r"|\bany working (?:route|path|sequence|solution)"
            rf"|\bany (?:one|such|valid|correct) (?!{form})|\bany of them|(?:several|multiple|many|more than one) "
            r"(?:\w+ )?(?:answers?|solutions?) (?:are|is|may|exist)"
            rf"|\bwhichever (?!{form}|is |comes )\w+ you|\bonly (the|its) sign"
            r"|(need not|needn't|(n't|not) (have|need) to) (be the (\w+st|same)|match)|truth(y|iness)|not a particular"
            r"|\b(two|three|several|some) (\w+ ){1,3}are (correct|right|true|valid)"
            r"|\beither (?:one|root|answer|solution) |ties? .{0,30}arbitrar|(start|begin) \w+ (any|whichever)"
        )


def _only_sets_the_scene(sentence: str) -> bool:
    """Whether it only bans files, the network or outside packages, and so says nothing of the answer."""
    banned = set(re.findall(r"\b(file|network|internet|socket|(?:sub)?process(?=es| access)|other programs)", sentence))
    library = re.search(r"third[- ]party|(only|pure|may)\b.*standard library|standard library (only|is)", sentence)
    more = re.search(r"\d\d|\w\(|import|loop|recurs|built|sort|return|print|given|'s\b", sentence)
    return bool((library or (len(banned) > 1 and re.search(rf"{_NEGATION}|off limits", sentence))) and not more)
