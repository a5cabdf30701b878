"""Currencies, and exact money in them. `workcrib_contracts.views.budget` says what a value is."""

from collections import Counter
from collections.abc import Mapping
from decimal import Decimal

from workcrib_contracts.views.budget import PARTS, money
from workcrib_core import UserError

# In each currency, over the whole store. It keeps every sum within 64 bits.
MOST = 25 * 10**12 * PARTS
_MOST_AN_HOUR = 10**9 * PARTS

# ISO 4217's minor units, where they are not 2. Stored values depend on them, so they are not
# taken from locale data, which changes its mind between releases.
_DIGITS = {
    **dict.fromkeys(("BIF", "CLP", "DJF", "GNF", "ISK", "JPY", "KMF", "KRW", "PYG"), 0),
    **dict.fromkeys(("RWF", "UGX", "UYI", "VND", "VUV", "XAF", "XOF", "XPF"), 0),
    **dict.fromkeys(("BHD", "IQD", "JOD", "KWD", "LYD", "OMR", "TND"), 3),
    **dict.fromkeys(("CLF", "UYW"), 4),
}


def digits(currency: str) -> int:
    return _DIGITS.get(currency, 2)


def amount(value: int, currency: str) -> Decimal:
    return money(value, digits(currency))


def amounts(values: Mapping[str, int]) -> dict[str, Decimal]:
    return {code: amount(value, code) for code, value in sorted(values.items()) if code and value}


def value_of(given: Decimal, currency: str, name: str) -> int:
    """The value of an amount that is paid, and so is a whole number of minor units."""
    return _scaled(given, currency, digits(currency), name, MOST) * PARTS


def rate_of(hourly: Decimal, currency: str) -> int:
    """The value of one second. A rate may have two more decimals than its currency."""
    return _scaled(hourly, currency, digits(currency) + 2, "hourlyRate", _MOST_AN_HOUR)


def hourly(rate: int, currency: str) -> Decimal:
    exact = Decimal(rate).scaleb(-digits(currency) - 2)
    return exact if rate % 100 else amount(rate * 3600, currency)


def _scaled(given: Decimal, currency: str, decimals: int, name: str, most: int) -> int:
    if given != round(given, decimals):
        raise UserError(
            f"{name} ({given}) may have {decimals or 'no'} decimals in {currency}. Round it, and "
            "write it with no thousands separator."
        )
    if given > amount(most, currency):
        raise UserError(f"{name} ({given}) is over the limit of {amount(most, currency):,}.")
    return int(given.scaleb(decimals))


class Rounder:
    """Rounds a list's rows so that they add up to their rounded total.

    Each row gets what it adds to the rounded running sum, so it is off by under one minor unit,
    and a row that needs no rounding stays as it is. A later page starts from the rows `before` it.
    """

    def __init__(self, before: Mapping[str, int] | None = None) -> None:
        self._sums = Counter(before)

    def next(self, value: int, currency: str) -> Decimal:
        shown = amount(self._sums[currency], currency)
        self._sums[currency] += value
        return amount(self._sums[currency], currency) - shown

    def each(self, values: Mapping[str, int]) -> dict[str, Decimal]:
        return {code: self.next(v, code) for code, v in sorted(values.items()) if code and v}
