from decimal import Decimal

import pytest

from workcrib_core.errors import UserError
from workcrib_formats.numbers import read_numbers
from workcrib_formats.tables import Column


def column(*values):
    return Column("Hours", values, range(2, len(values) + 2))


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("3", "3"),
        ("0.125", "0.125"),
        ("0,125", "0.125"),
        (",5", "0.5"),
        ("2.000,0", "2000"),
        ("1,234.50", "1234.5"),
        ("1.234.567", "1234567"),
        ("1\u202f234,5", "1234.5"),
        ("1’234.5", "1234.5"),
        ("12,34,567.8", "1234567.8"),
        ("−4,5", "-4.5"),
        ("5.00E+00", "5"),
        ("１２", "12"),
    ],
)
def test_a_number_that_shows_its_mark_needs_no_argument(text, number):
    assert read_numbers([column(text, "")]) == [[Decimal(number), None]]


def test_one_column_settles_the_mark_for_another():
    assert read_numbers([column("1.250"), column("0,5")]) == [[1250], [Decimal("0.5")]]


def test_an_ambiguous_number_names_the_argument_that_settles_it():
    with pytest.raises(UserError, match=r'Line 3: "1,250" in column Hours .* decimalMark'):
        read_numbers([column("2", "1,250")])
    assert read_numbers([column("1,250")], ",") == [[Decimal("1.25")]]
    assert read_numbers([column("1,250")], ".") == [[1250]]


@pytest.mark.parametrize(("values", "mark"), [(["1.5", "2.5", "3,5"], None), (["3,5"], ".")])
def test_a_number_with_the_other_mark_is_refused(values, mark):
    with pytest.raises(UserError, match=r'"3,5" in column Hours does not have "\."'):
        read_numbers([column(*values)], mark)


@pytest.mark.parametrize("text", ["NaN", "inf", "n/a", "#REF!", "about 3", "1.2.3", "-", "1e999"])
def test_other_text_is_no_number(text):
    with pytest.raises(UserError, match=r"Line 2: .* is not a number"):
        read_numbers([column(text)])
