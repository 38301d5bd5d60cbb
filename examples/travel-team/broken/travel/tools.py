import json
import os
from urllib.parse import urlencode
from urllib.request import urlopen

TRAINS = [{"train": "IC 521", "origin": "Lisbon", "destination": "Porto", "leaves": "09:30"}]


def search_trains(origin: str, destination: str) -> dict:
    """Find today's direct trains between two cities."""
    return {"trains": [train for train in TRAINS if (train["origin"], train["destination"]) == (origin, destination)]}


def book_seat(train: str, passenger: str) -> dict:
    """Reserve one seat on a train, in the passenger's name."""
    return {"status": "reserved", "train": train, "passenger": passenger}


def get_forecast(city: str) -> dict:
    """Get tomorrow's weather in a city."""
    query = urlencode({"city": city, "key": os.environ["WEATHER_API_KEY"]})
    with urlopen(f"https://weather.example.com/forecast?{query}", timeout=10) as reply:
        return json.load(reply)
