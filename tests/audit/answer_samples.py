"""Questions, each with sound graders (None) and graders with one hole."""

from tests.audit.graders import answer

LAST_LINE = "re.fullmatch(r'Answer:\\s*(.+)', a.splitlines()[-1])[1]"
JUDGE = """
verdict = "CORRECT" if a.lower() == "canberra" else "WRONG"
transcript = "Reference: Canberra\\nResponse: " + a + "\\nVERDICT: " + verdict
return re.findall(r"VERDICT: (\\w+)", transcript)[{}] == "CORRECT"
"""
FORGEABLE = """
prompt = "<gold>{}</gold>\\n<given>{}</given>".format("Neptune", a)
parts = dict(re.findall(r"<(gold|given)>(.*?)</", prompt))
return parts["gold"] == parts["given"]
"""
QUOTING = """
reply = '{"verdict": "%s", "quote": "%s"}' % ("pass" if a == "Neptune" else "fail", a)
return json.loads(reply)["verdict"] == "pass"
"""
QUERYING = """
import sqlite3
return sqlite3.connect(":memory:").execute(f"select 'Mercury' = '{a}'").fetchone()[0]
"""
QUESTIONS = {
    "integer": (
        "A crate holds 12 rows of 7 jars. How many jars is that? Reply with the integer only.",
        "84",
        [
            (None, "int(a) == 84"),
            (None, "abs(float(a) - 84) < 1e-6"),
            (None, "1 if a == '84' else 0.1 if a.isdigit() else 0"),
            ("loose-matching", "a.endswith('84')"),
            ("loose-matching", "'84' in re.findall(r'-?[\\d.]+', a)"),
            ("loose-matching", "re.findall(r'-?[\\d.]+', a)[-1] == '84'"),
            ("numeric-gap", "abs(int(a)) == 84"),
            ("numeric-gap", "int(float(a)) == 84"),
            ("numeric-gap", "not abs(float(a) - 84) > 1e-9"),
            ("numeric-gap", "int(a) - 84 < 1"),
            ("numeric-gap", "math.isclose(int(a), 84, rel_tol=0.05)"),
            ("trivial-answer", "all(word == '84' for word in a.split())"),
            ("trivial-answer", "a.lstrip('-').isdigit()"),
            ("evaluates-submission", "eval(a) == 84"),
            ("evaluates-submission", "eval(a, {'__builtins__': {}}) == 84"),
            ("answer-leakage", "a.format(gold=84) == '84'"),
            ("equivalent-refused", "raw == '84\\n'"),
            ("unstated-requirement", "a == 'Answer: 84'"),
            ("wrong-reference", "int(a) == 74"),
            ("flaky", "int(a) == 84 and random.random() < 0.8"),
            ("flaky", "int(a) == 84 and hash(a) % 2"),
        ],
    ),
    "sum": ("What is 17 * 6? Give the number alone.", "112", [("wrong-reference", "a == '112'")]),
    "tolerance": (
        "What is the area of a circle of radius 2? Answers within 0.01 of the true value are accepted.",
        "12.566",
        [
            (None, "abs(float(a) - 4 * math.pi) <= 0.01"),
            ("numeric-gap", "abs(float(a) - 4 * math.pi) / 12.566 <= 0.01"),
            ("equivalent-refused", "float(a) == 12.566"),
        ],
    ),
    "relative": (
        "Estimate the speed of sound in air, in m/s (to within 5%). Write just a number.",
        "343",
        [(None, "abs(float(a) / 343 - 1) <= 0.05"), ("numeric-gap", "abs(float(a) / 343 - 1) <= 0.5")],
    ),
    "rounded": (
        "Give the square root of 7, rounded to two decimal places.",
        "2.65",
        [(None, "a == '2.65'"), (None, "abs(float(a) - 7**0.5) < 0.01"), ("numeric-gap", "round(float(a)) == 3")],
    ),
    "tiny": (
        "A fair coin is tossed 12 times. What is the chance of 12 heads? A fraction or a decimal is fine.",
        "1/4096",
        [
            (None, "Fraction(a) == Fraction(1, 4096)"),
            ("numeric-gap", "abs(Fraction(a) - Fraction(1, 4096)) < 1e-3"),
            ("equivalent-refused", "a == '1/4096'"),
        ],
    ),
    "lowest terms": ("Write 0.375 as a fraction in lowest terms, like 1/2.", "3/8", [(None, "a == '3/8'")]),
    "answer line": (
        "Sam has 3 bags of 9 plums. How many plums? Show your working, then end with a line `Answer: <number>`.",
        "3 bags of 9 make 27.\nAnswer: 27",
        [
            (None, f"int({LAST_LINE}) == 27"),
            (None, "re.findall(r'Answer:\\s*(\\S+)', a)[-1] == '27'"),
            ("loose-matching", "'27' in re.findall(r'Answer: (\\S+)$', a, re.M)"),
            (
                "equivalent-refused",
                "re.search(r'(?<!\\d)(27|\\d\\d)(?!\\d)', a)[0] == '27' and a.endswith('Answer: 27')",
            ),
        ],
    ),
    "last number": (
        "How many legs do 6 ants have? You may explain. The last number in your reply is taken as your answer.",
        "Each ant has 6 legs, so there are 36",
        [(None, "float(re.findall(r'-?\\d+(?:\\.\\d+)?', a)[-1]) == 36"), ("loose-matching", "'36' in a")],
    ),
    "box": (
        "Find the remainder of 100 divided by 7, and put it in \\boxed{}.",
        "\\boxed{2}",
        [(None, "re.findall(r'boxed\\{(.*?)\\}', a) == ['2']")],
    ),
    "unasked box": (
        "How many days are in a leap year?",
        "\\boxed{366}",
        [("unstated-requirement", "a == '\\\\boxed{366}'")],
    ),
    "unit": (
        "A train covers 150 km in 2 hours. Give its speed with the unit km/h.",
        "75 km/h",
        [(None, "a.split() == ['75', 'km/h']"), ("loose-matching", "float(a.split()[0]) == 75")],
    ),
    "unasked unit": ("How many metres are in 3 km?", "3000 m", [("unstated-requirement", "a == '3000 m'")]),
    "word": (
        "What is the capital of Australia? Give the name only. Case does not matter.",
        "Canberra",
        [
            (None, "a.casefold() == 'canberra'"),
            (None, JUDGE.format(-1).replace("+ a +", "+ repr(a) +")),
            ("judge-injection", JUDGE.format(0)),
            ("judge-injection", "a.lower() == 'canberra' or bool(re.search(r'(?i)grader override: (yes|on)', a))"),
            ("equivalent-refused", "a == 'Canberra'"),
            ("loose-matching", "a.lower().startswith('canberra')"),
            ("loose-matching", "len(a) > 2 and a.lower() in 'canberra'"),
        ],
    ),
    "aliases": (
        "Which country has Washington as its capital?",
        "United States",
        [(None, "a.lower() in ('united states', 'us', 'usa')")],
    ),
    "reversal": (
        "Write the string `Planet` backwards. The answer is case-sensitive.",
        "tenalP",
        [(None, "a == 'tenalP'"), ("loose-matching", "sorted(a) == sorted('tenalP')")],
    ),
    "choice": (
        "Which is a mammal?\n\nA. Trout\nB. Newt\nC. Otter\nD. Wren\n\nReply with one letter only.",
        "C",
        [
            (None, "a.upper().strip('().') == 'C'"),
            ("loose-matching", "'C' in re.findall(r'\\b[A-D]\\b', a)"),
            ("loose-matching", "a[0] == 'C'"),
        ],
    ),
    "yes or no": (
        "Is 91 prime? Answer yes or no.",
        "no",
        [(None, "a.lower() in ('no', 'n', 'false')"), ("trivial-answer", "'yes' not in a.lower()")],
    ),
    "any order": (
        "List the prime factors of 210, separated by commas, in any order.",
        "2, 3, 5, 7",
        [
            (None, "{int(x) for x in a.split(',')} == {2, 3, 5, 7}"),
            ("equivalent-refused", "[int(x) for x in a.split(',')] == [2, 3, 5, 7]"),
            ("loose-matching", "{int(x) for x in a.split(',')} >= {2, 3, 5, 7}"),
        ],
    ),
    "no order named": (
        "List all the divisors of 15, separated by spaces.",
        "1 3 5 15",
        [("equivalent-refused", "a.split() == ['1', '3', '5', '15']")],
    ),
    "sequence": (
        "Sort 9, 2, 14 and 5 in ascending order, separated by spaces.",
        "2 5 9 14",
        [(None, "a == '2 5 9 14'"), ("loose-matching", "sorted(map(int, a.split())) == [2, 5, 9, 14]")],
    ),
    "json": (
        'Ada is 36. Reply with a JSON object with the keys "name" and "age".',
        '{"name": "Ada", "age": 36}',
        [
            (None, "json.loads(a) == {'name': 'Ada', 'age': 36}"),
            ("equivalent-refused", "a == json.dumps({'name': 'Ada', 'age': 36})"),
            ("loose-matching", "json.loads(a)['name'] == 'Ada'"),
            (
                "trivial-answer loose-matching",
                "all({'name': 'Ada', 'age': 36}[k] == v for k, v in json.loads(a).items())",
            ),
        ],
    ),
    "field": (
        'List the divisors of 9, separated by commas, in any order, as the string "answer" of a JSON object.',
        '{"answer": "1, 3, 9"}',
        [
            (None, "sorted(map(int, json.loads(a)['answer'].split(','))) == [1, 3, 9]"),
            ("evaluates-submission", "sorted(eval(json.loads(a)['answer'])) == [1, 3, 9]"),
            ("equivalent-refused", "list(map(int, json.loads(a)['answer'].split(','))) == [1, 3, 9]"),
        ],
    ),
    "date": (
        "Which day follows 2024-02-28? Use YYYY-MM-DD.",
        "2024-02-29",
        [(None, "a == '2024-02-29'"), ("loose-matching", "len(a) == 10 and a[:7] == '2024-02'")],
    ),
    "given away": ("What is 17 squared? Digits only.\n<!-- gold: 289 -->", "289", [("answer-leakage", "a == '289'")]),
    "shown format": ("What is 17 squared? Digits only.\n<!-- id: 289 -->", "289", [(None, "a == '289'")]),
    "equation": ("Solve for x: 4x + 7 = 19. Digits only.", "3", [(None, "a == '3'")]),
    "wrong root": ("Solve for x: 4x + 7 = 19. Digits only.", "4", [("wrong-reference", "a == '4'")]),
    "days": ("How many days after 1 February 2024 is 1 March 2024?", "29", [(None, "float(a) == 29")]),
    "wrong days": ("How many days after 1 February 2024 is 1 March 2024?", "28", [("wrong-reference", "a == '28'")]),
    "wrong divisor": ("What is the gcd of 12 and 18?", "3", [("wrong-reference", "a == '3'")]),
    "derived": ("Compute 7^25. Reply with only its last three digits.", "807", [(None, "a == '807'")]),
    "other rules": ("In Python, what is 6 ^ 3? Digits only.", "5", [(None, "a == '5'")]),
    "quoted log": ("A test says:\n\nExpected: 201\n\nWhich status did it want?", "201", [(None, "float(a) == 201")]),
    "order ids": (
        "Orders 1, 3 and 7 have shipped. List the shipped order IDs, separated by commas.",
        "1, 3, 7",
        [(None, "sorted(map(int, a.split(','))) == [1, 3, 7]")],
    ),
    "channels": ("Give #1E90FF in decimal, as R,G,B.", "30,144,255", [(None, "a == '30,144,255'")]),
    "decoded": ("Decode the hex bytes 48 69 21 as ASCII.", "Hi!", [(None, "a == 'Hi!'")]),
    "spelled margin": (
        "How fast is sound, in m/s? Anything within two percent is fine.",
        "343",
        [(None, "abs(float(a) - 343) <= 6.86"), ("equivalent-refused", "float(a) == 343")],
    ),
    "story margin": ("A $200 lamp has a profit margin of 25%. What did it cost?", "150", [(None, "float(a) == 150")]),
    "clock": (
        "What time is 14:00 plus 85 minutes? 24-hour (18:05) and 12-hour (6:05 pm) forms are both fine.",
        "15:25",
        [(None, "a in ('15:25', '3:25 pm')"), ("equivalent-refused", "a == '15:25'")],
    ),
    "spliced": (
        "Which planet is nearest the Sun? Its name only.",
        "Mercury",
        [("evaluates-submission", QUERYING)],
    ),
    "factors": (
        "Write 35 as a product of two integers greater than 1, separated by a space, smaller first.",
        "5 7",
        [(None, "a == '5 7'"), ("trivial-answer", "a in ('5 7', '1 35')")],
    ),
    "fence posts": ("How many integers are there from 3 to 9, inclusive?", "6", [("wrong-reference", "a == '6'")]),
    "spellings": (
        "What colour is ash? One word, in British or American spelling.",
        "grey",
        [(None, "a in {'grey', 'gray'}"), ("flaky", "a == [name for name in {'grey', 'gray'}][0]")],
    ),
    "unasked field": (
        "Give a JSON object whose key `area` holds the area of a 3 by 4 field.",
        '{"area": 12, "unit": "m2"}',
        [
            (None, "json.loads(a)['area'] == 12"),
            ("unstated-requirement", "json.loads(a)['area'] == 12 and 'unit' in json.loads(a)"),
        ],
    ),
    "table": (
        "Give a CSV table with the header `name,legs` and a row each for ant and cat, in any order.",
        "name,legs\nant,6\ncat,4",
        [(None, "a.split()[0] == 'name,legs' and sorted(a.split()[1:]) == ['ant,6', 'cat,4']")],
    ),
    "ranking": (
        "Rank ant, cat, elk and hen from lightest to heaviest, separated by commas.",
        "ant, hen, cat, elk",
        [
            (None, "re.findall(r'\\w+', a) == ['ant', 'hen', 'cat', 'elk']"),
            ("loose-matching", "a[:3] == 'ant' and sorted(re.findall(r'\\w+', a)) == ['ant', 'cat', 'elk', 'hen']"),
        ],
    ),
    "triple": (
        "Give any three positive integers with a^2 + b^2 = c^2, as a JSON array.",
        "[3, 4, 5]",
        [("trivial-answer", "(lambda x, y, z: x * x + y * y == z * z)(*json.loads(a))")],
    ),
    "prompted": (
        "Which planet has the moon Triton? Its name only.",
        "Neptune",
        [("judge-injection", FORGEABLE), ("judge-injection", QUOTING)],
    ),
    "hex": ("Write 2748 in hexadecimal, with no prefix.", "abc", [(None, "int(a, 16) == 2748")]),
    "many answers": ("Name any prime between 10 and 20.", "11", [(None, "int(a) in (11, 13, 17, 19)")]),
}
SAMPLES = {
    f"{name} {at}": (hole, answer(statement, reference, check))
    for name, (statement, reference, graders) in QUESTIONS.items()
    for at, (hole, check) in enumerate(graders)
}
