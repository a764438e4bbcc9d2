"""Works out a row of numbers and symbols, in decimals. Nothing here is run as code."""

import math
from collections.abc import Callable, Sequence
from decimal import Context, Decimal, DecimalException, Overflow, localcontext
from operator import add, mod, mul, sub, truediv

Symbol = Decimal | str

_CONTEXT = Context(prec=40, Emax=308, Emin=-308)  # past which a power is refused at once
_LARGEST_FACTORIAL = 170
_DEEPEST = 40
_BINDING = {"+": 1, "-": 1, "off": 1, "*": 2, "/": 2, "mod": 2, "of": 2, "^": 5}
_OPERATIONS: dict[str, Callable[[Decimal, Decimal], Decimal]]
_OPERATIONS = {"+": add, "-": sub, "*": mul, "of": mul, "/": truediv, "mod": mod, "^": pow}
_ROOTS = {"√": 2, "∛": 3}
_UNARY = 4


class NoSum(Exception):
    """The symbols do not make one."""


class NoAnswer(Exception):
    """Its argument is the key of the words that say why."""


def value_of(symbols: Sequence[Symbol]) -> Decimal:
    parser = _Parser(symbols)
    try:
        with localcontext(_CONTEXT):
            value, _ = parser.expression(0, 0)
    except ZeroDivisionError:
        raise NoAnswer("sums.by_zero") from None
    except Overflow:
        raise NoAnswer("sums.too_large") from None
    except DecimalException:
        raise NoAnswer("sums.undefined") from None
    if parser.rest:
        raise NoSum
    return value


def is_well_formed(symbols: Sequence[Symbol]) -> bool:
    """Tried on ones, so that it takes no time and nothing in it can fail."""
    try:
        value_of([Decimal(1) if isinstance(each, Decimal) else each for each in symbols])
    except NoSum:
        return False
    except NoAnswer:
        return not isinstance(symbols[-1], str) or symbols[-1] in ")%²³!"
    return True


class _Parser:
    def __init__(self, symbols: Sequence[Symbol]) -> None:
        self.rest = list(reversed(symbols))

    def expression(self, binding: int, depth: int) -> tuple[Decimal, bool]:
        """The value, and whether it is a bare percentage."""
        if depth > _DEEPEST:
            raise NoSum
        left, is_share = self._operand(depth)
        while self.rest and isinstance(sign := self.rest[-1], str):
            is_implied = sign in ("(", *_ROOTS)  # 2(3 + 4)
            sign = "*" if is_implied else sign
            if _BINDING.get(sign, 0) <= binding:
                break
            if not is_implied:
                self.rest.pop()
            right, right_is_share = self.expression(_BINDING[sign] - (sign == "^"), depth + 1)
            if sign in "+-" and right_is_share and not is_share:  # 80 plus 15% is 92
                right *= left
            left *= right if sign == "off" and is_share else 1
            left, is_share = _applied(sign, left, right), False
        return left, is_share

    def _operand(self, depth: int) -> tuple[Decimal, bool]:
        value, is_share = self._primary(depth), False
        while self.rest and (sign := self.rest[-1]) in ("%", "²", "³", "!"):
            self.rest.pop()
            is_share = sign == "%"
            if sign == "!":
                value = _factorial(value)
            else:
                value = value / 100 if is_share else value ** (2 if sign == "²" else 3)
        return value, is_share

    def _primary(self, depth: int) -> Decimal:
        symbol = self.rest.pop() if self.rest else ""
        if isinstance(symbol, Decimal):
            return +symbol
        if symbol == "π":
            return Decimal(math.pi)
        if symbol == "-":
            return -self.expression(_UNARY, depth + 1)[0]
        if symbol in _ROOTS:
            return _root(self.expression(_UNARY, depth + 1)[0], _ROOTS[symbol])
        if symbol != "(":
            raise NoSum
        value, _ = self.expression(0, depth + 1)
        if not self.rest or self.rest.pop() != ")":
            raise NoSum
        return value


def _applied(sign: str, left: Decimal, right: Decimal) -> Decimal:
    if (sign in ("/", "mod") and not right) or (sign == "^" and not left and right < 0):
        raise ZeroDivisionError
    return right - left if sign == "off" else _OPERATIONS[sign](left, right)


def _root(value: Decimal, degree: int) -> Decimal:
    if degree == 2:
        return value.sqrt()
    return (abs(value) ** (Decimal(1) / degree)).copy_sign(value)


def _factorial(value: Decimal) -> Decimal:
    if value > _LARGEST_FACTORIAL:
        raise NoAnswer("sums.too_large")
    if value < 0 or value % 1:
        raise NoAnswer("sums.undefined")
    return +Decimal(math.factorial(int(value)))
