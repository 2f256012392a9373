"""The demo's data set has relations that an analysis can find."""

import io

import pandas as pd

from planloom.demo.rentals import rentals_csv


def test_rentals_follow_the_weather_and_the_week():
    days = pd.read_csv(io.BytesIO(rentals_csv()))
    assert list(days) == ["date", "season", "temperature", "rain", "weekend", "rentals"]
    assert days.date.nunique() == len(days.dropna()) == 365
    assert days.rentals.min() > 0
    relation = days.corr(numeric_only=True).rentals
    assert relation.temperature > 0.6
    assert relation.rain < -0.2
    assert relation.weekend > 0.1
    assert days.groupby("season").rentals.mean().idxmin() == "winter"


def test_the_data_is_the_same_every_time():
    assert rentals_csv() == rentals_csv()
