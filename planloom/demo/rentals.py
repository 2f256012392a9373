"""A made-up year of daily bike rentals, the same on every call."""

import csv
import io
import math
from datetime import date, timedelta
from random import Random

NEW_YEAR = date(2025, 1, 1)
SEASONS = ("winter", "spring", "summer", "autumn")


def rentals_csv() -> bytes:
    """Temperature is in degrees Celsius, and rain in millimetres."""
    random, text = Random(1), io.StringIO()
    rows = csv.writer(text, lineterminator="\n")
    rows.writerow(["date", "season", "temperature", "rain", "weekend", "rentals"])
    spell = 0.0
    for number in range(365):
        day = NEW_YEAR + timedelta(days=number)
        # Warm and cold spells last for days.
        spell = 0.7 * spell + random.gauss(0, 2.2)
        temperature = round(11 - 10 * math.cos(math.tau * (number - 18) / 365) + spell, 1)
        rain = round(random.expovariate(1 / 5), 1) if random.random() < 0.33 else 0.0
        weekend = day.weekday() >= 5
        rentals = round(_demand(temperature, rain, weekend) * random.gauss(1, 0.08))
        rows.writerow([day, SEASONS[day.month % 12 // 3], temperature, rain, int(weekend), rentals])
    return text.getvalue().encode()


def _demand(temperature: float, rain: float, weekend: bool) -> float:
    pleasant = math.exp(-(((temperature - 23) / 15) ** 2))
    return (120 + 420 * pleasant) * (1.25 if weekend else 1) / (1 + rain / 10)
