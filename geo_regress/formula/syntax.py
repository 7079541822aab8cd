"""The grammar of formulas: text to a tree, and back."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from geo_regress.errors import UsageError

MAX_LENGTH = 20_000
MAX_NESTING = 30

# The spatial predictors, each with its least and most arguments, and its usage.
MEASURES = {
    "distance": (1, 2, "distance(LAYER) or distance(LAYER, km)"),
    "count": (1, 2, "count(LAYER, 2km), or count(LAYER) for those that it touches"),
    "inside": (2, 2, "inside(LAYER, FIELD)"),
    "neighbours": (1, 1, "neighbours(FIELD)"),
    "area": (0, 1, "area() or area(km2)"),
    "length": (0, 1, "length() or length(km)"),
}
COMPARISONS = ("==", "!=", "<=", ">=", "<", ">")
# From the loosest binding to the tightest, as in R. Signs and then powers bind tighter still.
_LEVELS = (("|",), ("&",), COMPARISONS, ("+", "-"), ("*", "/"), (":",))
_TRUTHS = {"TRUE": 1.0, "True": 1.0, "FALSE": 0.0, "False": 0.0}
_PLAIN_NAME = r"[^\W\d][\w.]*"
_TOKEN = re.compile(
    rf"""\s*(?:
        (?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(?![\w.])
      | (?P<name>{_PLAIN_NAME})
      | (?P<quoted>`(?:[^`\\]|\\.)+`|\[(?:[^\]\\]|\\.)+\])
      | (?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
      | (?P<symbol>\*\*|[=!<>]=|[-+*/^:~(),<>=&|])
      | (?P<end>\Z)
      | (?P<stray>[\w.]+|.)
    )""",
    re.VERBOSE | re.DOTALL,
)


@dataclass(frozen=True)
class Name:
    name: str

    def __str__(self) -> str:
        plain = re.fullmatch(_PLAIN_NAME, self.name) and self.name not in _TRUTHS
        return self.name if plain else _quote(self.name, "`")


@dataclass(frozen=True)
class Measure(Name):
    """A spatial predictor, such as distance(transit): a field that is measured, not stored."""

    function: str
    arguments: tuple[str, ...]

    def __str__(self) -> str:
        return self.name


@dataclass(frozen=True)
class Number:
    value: float
    spelling: str

    def __str__(self) -> str:
        return self.spelling


@dataclass(frozen=True)
class Text:
    value: str

    def __str__(self) -> str:
        return _quote(self.value, "'")


@dataclass(frozen=True)
class Call:
    """A function, or brackets ("") or a sign ("-"), applied to operands."""

    function: str
    operands: tuple["Node", ...]
    keywords: tuple[tuple[str, "Node"], ...] = ()

    def __str__(self) -> str:
        arguments = [
            *map(str, self.operands),
            *(f"{key} = {value}" for key, value in self.keywords),
        ]
        return (
            f"-{arguments[0]}"
            if self.function == "-"
            else f"{self.function}({', '.join(arguments)})"
        )


@dataclass(frozen=True)
class Chain:
    """Operands joined, left to right, by operators of one precedence."""

    operands: tuple["Node", ...]
    operators: tuple[str, ...]

    def __str__(self) -> str:
        joints = ["", *(sign if sign in "^:/" else f" {sign} " for sign in self.operators)]
        return "".join(f"{joint}{node}" for joint, node in zip(joints, self.operands, strict=True))


Node = Name | Number | Text | Call | Chain


def walk(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Call | Chain):
        for operand in node.operands:
            yield from walk(operand)


def rename(node: Node, new_name: Callable[[str], str]) -> Node:
    """The same tree with every field renamed."""
    if isinstance(node, Call | Chain):
        return replace(node, operands=tuple(rename(each, new_name) for each in node.operands))
    return Name(new_name(node.name)) if type(node) is Name else node


def parse_sides(text: str, joint: str = "~") -> tuple[Node, Node]:
    """The trees on each side of `joint`.

    >>> [str(side) for side in parse_sides("log( y )~a*`b c`+I(x**2)")]
    ['log(y)', 'a * `b c` + I(x^2)']
    """
    if len(text) > MAX_LENGTH:
        raise UsageError(f"The formula is longer than the limit of {MAX_LENGTH:,} characters.")
    if joint not in text:
        raise UsageError(f"The formula has no {joint}. Write it as: sales {joint} income + age")
    parser = _Parser(text)
    left = parser.expression()
    parser.expect(joint)
    right = parser.expression()
    parser.expect("")
    return left, right


def bracketed(formula: str) -> str:
    """With [brackets] for backticks, which PowerShell takes for escapes.

    >>> bracketed("`Clay %` ~ I(kind == 'a`b`') + `x[1]`")
    "[Clay %] ~ I(kind == 'a`b`') + [x[1\\\\]]"
    """

    def respelled(match: re.Match[str]) -> str:
        if not (match["quoted"] or "").startswith("`"):
            return match[0]
        name = re.sub(r"([\\\]])", r"\\\1", _unquote(match["quoted"]))
        return f"{match[0].removesuffix(match['quoted'])}[{name}]"

    return _TOKEN.sub(respelled, formula)


def _quote(text: str, mark: str) -> str:
    return mark + re.sub(rf"([\\{mark}])", r"\\\1", text) + mark


def _unquote(token: str) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1], flags=re.DOTALL)


class _Parser:
    """Recursive descent over the tokens."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.nesting = 0
        self.token = ""
        self.advance()

    def advance(self) -> str:
        """Move on, and return the token that was passed."""
        passed = self.token
        match = _TOKEN.match(self.text, self.position)
        assert match and match.lastgroup
        self.kind = match.lastgroup
        self.token = "^" if match[self.kind] == "**" else match[self.kind]
        self.start, self.position = match.start(self.kind), match.end()
        return passed

    def unexpected(self) -> UsageError:
        before = self.text[: self.start].strip()[-30:]
        if self.kind == "end":
            return UsageError(
                f"The formula stops short after '{before}'. Add the missing field or ')'."
            )
        place = f"after '{before}'" if before else "first"
        return UsageError(
            f"The formula cannot have '{self.token[:30]}' {place}. "
            "Join terms with +, and put backticks or [brackets] round a name with spaces or "
            "symbols, "
            "or name the fields with -y and -x."
        )

    def expect(self, token: str) -> None:
        if self.token != token:
            raise self.unexpected()
        self.advance()

    def expression(self, level: int = 0) -> Node:
        if level == len(_LEVELS):
            return self.signed()
        operands, operators = [self.expression(level + 1)], []
        while self.token in _LEVELS[level]:
            operators.append(self.advance())
            operands.append(self.expression(level + 1))
        return Chain(tuple(operands), tuple(operators)) if operators else operands[0]

    def signed(self) -> Node:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise UsageError(f"The formula is nested deeper than the limit of {MAX_NESTING}.")
        node: Node
        if self.token in ("-", "+"):
            node = Call("-", (self.signed(),)) if self.advance() == "-" else self.signed()
        else:
            node = self.atom()
            if self.token == "^":
                self.advance()
                node = Chain((node, self.signed()), ("^",))
        self.nesting -= 1
        return node

    def atom(self) -> Node:
        if self.kind == "number":
            return Number(float(self.token), self.advance())
        if self.token in _TRUTHS:
            return Number(_TRUTHS[self.token], self.advance().upper())
        if self.kind in ("quoted", "text"):
            make = Name if self.kind == "quoted" else Text
            return make(_unquote(self.advance()))
        if self.kind == "name":
            name = self.advance()
            if self.token != "(":
                return Name(name)
            function = name.lower().replace("neighbors", "neighbours")
            return self.measure(function) if function in MEASURES else self.call(name)
        self.expect("(")
        inner = self.expression()
        self.expect(")")
        return Call("", (inner,))

    def measure(self, function: str) -> Measure:
        """Its arguments are words: the names of layers, fields and units, and distances."""
        arguments: list[str] = []
        self.expect("(")
        while self.token != ")":
            if arguments:
                self.expect(",")
            if self.kind in ("symbol", "end") or (self.kind == "stray" and len(self.token) == 1):
                raise self.unexpected()
            arguments.append(
                _unquote(self.token) if self.kind in ("quoted", "text") else self.token
            )
            self.advance()
        self.advance()
        spelled = [
            word if re.fullmatch(r"\w[\w.]*", word) else _quote(word, "`") for word in arguments
        ]
        text, (least, most, usage) = f"{function}({', '.join(spelled)})", MEASURES[function]
        if not least <= len(arguments) <= most:
            raise UsageError(f"{text} should be written as {usage}.")
        return Measure(text, function, tuple(arguments))

    def call(self, function: str) -> Call:
        operands: list[Node] = []
        keywords: list[tuple[str, Node]] = []
        self.expect("(")
        while self.token != ")":
            if operands or keywords:
                self.expect(",")
            argument = self.expression()
            if self.token == "=" and isinstance(argument, Name):
                self.advance()
                keywords.append((argument.name, self.expression()))
            else:
                operands.append(argument)
        self.advance()
        return Call(function, tuple(operands), tuple(keywords))
