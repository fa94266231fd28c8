"""Numbers with units as terms. A tokenizer would cut 37.5℃ into pieces that mean nothing."""

import re

import pyarrow as pa
import pyarrow.compute as pc

# Unit -> its spellings after NFKC, in lower case.
_UNITS = {
    "°c": "°c|°(?!f)|度|degrees?",
    "°f": "°f",
    "ml": "ml|cc|ミリリットル|ミリ",
    "mg": "mg",
    "kg": "kgs?|kilos?|キログラム|キロ",
    "km": "km",
    "g": "g|grams?|グラム",
    "cm": "cm|センチ",
    "oz": "oz|ounces?",
    "lb": "lbs?|pounds?",
    "%": "%|percent",
    "hours": "時間|hours?|hrs?",
    "minutes": "分|minutes?|mins?",
    "o'clock": "時|am|pm",
    "times": "回|times",
    "yen": "円|yen",
}
_NAMES = list(_UNITS)
_NUMBER = r"\d{1,3}(?:,\d{3}){1,3}|\d{1,9}(?:[.,]\d{1,3})?"
_QUANTITY = re.compile(
    rf"(?<![\d.,a-z])({_NUMBER}) ?(?:{'|'.join(f'({u})' for u in _UNITS.values())})(?![a-z])"
)
_DEGREES_AND_TENTHS = re.compile(r"(\d\d)度(\d)分")
_THOUSANDS = re.compile(r",(?=\d{3})")
_READ_TO_THE_UNIT = ("°c", "°f", "o'clock")


def quantity_terms(text: str) -> list[str]:
    """For each quantity: itself, its rough size and its unit, as 120ml, ~100ml and ~ml."""
    terms = []
    for found in _QUANTITY.finditer(_DEGREES_AND_TENTHS.sub(r"\1.\2度", text)):
        value = float(_THOUSANDS.sub("", found[1]).replace(",", "."))
        unit = _NAMES[(found.lastindex or 2) - 2]
        whole = int(value)
        step = 1 if unit in _READ_TO_THE_UNIT else 10 ** (len(str(whole)) - 1)
        terms += [f"{value:.12g}{unit}", f"~{whole // step * step}{unit}", f"~{unit}"]
    return terms


def quantities(lowered: pa.Array) -> pa.Array:
    """The terms of each text's quantities, with spaces between them."""
    has_any = pc.match_substring_regex(lowered, r"\d ?[^\d\s]")
    found = [" ".join(quantity_terms(text)) for text in lowered.filter(has_any).to_pylist()]
    return pc.replace_with_mask(pa.repeat("", len(lowered)), has_any, pa.array(found, pa.string()))
