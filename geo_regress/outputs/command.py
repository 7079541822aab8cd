"""A command, spelled for a shell or as a Python call."""

import os
import re
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any, Self

from geo_regress.formula.syntax import bracketed
from geo_regress.options import MODELS, VERBATIM, PageOptions, flag
from geo_regress.outputs.summaries.terminal import WIDTH
from geo_regress.result import Result

# What PowerShell acts on within double quotes.
_LIVE_IN_POWERSHELL = re.compile(r'[`\u201c-\u201e]|""|\$[\w{(?^$:]')
PAGE_OPTIONS = [member.name for member, _ in PageOptions.declared()]


@dataclass(frozen=True)
class Unwritten:
    """An argument that was an object, and so has only a name to stand for it."""

    in_python: str
    in_shell: str = "LAYER"

    def __repr__(self) -> str:
        return self.in_python

    def __str__(self) -> str:
        return self.in_shell


@dataclass(frozen=True)
class Call:
    command: str
    arguments: Sequence[str | Unwritten]
    options: Mapping[str, Any]
    owner: str = "gr"
    """What the Python function is a member of."""

    @classmethod
    def on(
        cls, command: str, source: str | None, *arguments: str, options: Mapping[str, Any]
    ) -> Self:
        """For a layer's path, or None for a data frame."""
        given = {name: value for name, value in options.items() if value is not None}
        if source and Path(source).is_relative_to(Path.cwd()):
            source = str(Path(source).relative_to(Path.cwd()))
        return cls(command, [source or Unwritten("data"), *arguments], given)

    @classmethod
    def refitting(cls, result: Result, changes: Mapping[str, Any]) -> Self:
        """`changes` may hold "model" and "formula". Another model drops the options it lacks."""
        options = {**result.options, **changes}
        model, formula = options.pop("model", result.model), options.pop("formula", result.formula)
        foreign = {member.name for each in MODELS.values() for member, _ in each.options.declared()}
        foreign -= {member.name for member, _ in MODELS[model].options.declared()}
        kept = {name: value for name, value in options.items() if name not in foreign}
        return cls.on(model, result.source, formula, options=kept)

    @property
    def suits_a_shell(self) -> bool:
        def is_plain(value: object) -> bool:
            if isinstance(value, tuple):
                return all(map(is_plain, value))
            return isinstance(value, str | int | float | PurePath)

        return is_plain((*self.arguments, *self.options.values()))

    def __str__(self) -> str:
        """For the shell if it can be, ready to paste."""
        return "\n".join(line[2:] for line in self.lines(self.suits_a_shell))

    def pieces(self, shell: bool) -> list[str]:
        """A line may break between any two."""
        return self._shell_pieces() if shell else self._python_pieces()

    def lines(self, shell: bool) -> list[str]:
        """Indented, and ready to paste. Windows' shells share no way to continue a line."""
        pieces = self.pieces(shell)
        if shell and os.name == "nt":
            return ["  " + " ".join(pieces)]
        lines = [f"  {pieces[0]}"]
        for piece in pieces[1:]:
            # Inside double quotes, a shell joins continued lines just as it does outside them.
            is_long = shell and piece.startswith('"') and len(piece) > WIDTH - 6 and "~" in piece
            for part in re.split(r" (?=\+ )", piece) if is_long else [piece]:
                if len(lines[-1]) + len(part) + 3 > WIDTH:
                    lines[-1] += " \\" if shell else ""
                    lines.append("   ")
                lines[-1] += f" {part}"
        return lines

    def _shell_pieces(self) -> list[str]:
        arguments, options = self.arguments, self.options
        if os.name == "nt":
            arguments = [
                _for_windows("formula", each) if "~" in str(each) else each for each in arguments
            ]
            options = {name: _for_windows(name, value) for name, value in options.items()}
        pieces = [f"geo-regress {self.command}", *map(_quote, arguments)]
        for name, value in options.items():
            if value is True:
                pieces.append(flag(name))
            elif name == "xy":
                pieces.append(" ".join([flag(name), *map(_quote, value)]))
            else:
                values = value if isinstance(value, tuple) else [value]
                values = [_pair(*each) if isinstance(each, tuple) else each for each in values]
                pieces += [f"{flag(name)} {_quote(each)}" for each in values]
        if os.name == "nt" and any(_LIVE_IN_POWERSHELL.search(piece) for piece in pieces):
            pieces[0] = f"geo-regress {VERBATIM} {self.command}"
        return pieces

    def _python_pieces(self) -> list[str]:
        # A page's options belong to `report`, not to the call.
        options = {k: v for k, v in self.options.items() if k not in PAGE_OPTIONS}
        arguments = [
            *map(repr, self.arguments),
            *(f"{k}={_literal(k, v)}" for k, v in options.items()),
        ]
        pieces = [f"{argument}," for argument in arguments[:-1]] + [f"{arguments[-1]})"]
        return [f"{self.owner}.{self.command}({pieces[0]}", *pieces[1:]]


def _literal(name: str, value: Any) -> str:
    value = str(value) if isinstance(value, PurePath) else value
    if isinstance(value, tuple) and value and isinstance(value[0], tuple):
        return "{" + ", ".join(f"{key!r}: {_literal(key, each)}" for key, each in value) + "}"
    return repr(value) if isinstance(value, str | int | float | tuple) else name


def _pair(name: str, value: Any) -> str:
    return f"{name}={value if isinstance(value, str | PurePath) else 'PATH'}"


def _for_windows(name: str, value: Any) -> Any:
    """With odd field names in [brackets], which neither cmd nor PowerShell alters."""
    if isinstance(value, tuple):
        return tuple(_for_windows(name, each) for each in value)
    if not isinstance(value, str):
        return value
    if name in ("where", "set_where"):
        quoted = r"""('(?:[^']|'')*')|"([^"\]]+)"(?!")|`([^`\]]+)`(?!`)"""
        return re.sub(quoted, lambda match: match[1] or f"[{match[2] or match[3]}]", value)
    return bracketed(value) if name in ("formula", "set", "force") else value


def _quote(value: object) -> str:
    """In double quotes, which every shell knows, unless a POSIX shell would expand the text."""
    text = str(value)
    if os.name == "nt":
        if re.fullmatch(r"[\w.][\w./\\:=-]*|-[0-9]+", text, re.ASCII):
            return text
        # Backslashes are special only before a quotation mark.
        return '"' + re.sub(r'(\\+)(?="|$)', r"\1\1", text).replace('"', '""') + '"'
    if shlex.quote(text) == text:
        return text
    return shlex.quote(text) if re.search(r'[$`"\\!]', text) else f'"{text}"'
