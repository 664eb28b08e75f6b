from datetime import date, timedelta

import pytest

from footnoter.core.errors import FootnoterError
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.weather.days import days_meant
from footnoter.mcp_servers.weather.open_meteo import OpenMeteo
from footnoter.mcp_servers.weather.server import build
from tests.support.web_services import Reply, rate_limited, web_service

# From a Wednesday.
DAYS = [date(2031, 3, 5) + timedelta(n) for n in range(16)]
PARIS = [
    {"name": "Paris", "latitude": 48.85, "longitude": 2.35, "country": "France"},
    {"name": "Paris", "latitude": 33.66, "longitude": -95.56, "country": "United States", "admin1": "Texas"},
]
FORECAST = {
    "current": {"temperature_2m": 0.0, "weather_code": 0, "wind_speed_10m": 12.5},
    "daily": {
        "time": [day.isoformat() for day in DAYS],
        "weather_code": [3] + [63] * 15,
        "temperature_2m_min": [-2.0] * 16,
        "temperature_2m_max": [10.0] * 16,
        "precipitation_probability_max": [0, 80] + [None] * 14,
    },
}


@pytest.fixture
def meteo(caller):
    routes = {
        "/v1/search": lambda request: {"results": PARIS} if request.query["name"] == "Paris" else {},
        "/v1/forecast": FORECAST,
        "/v1/air-quality": {"current": {"us_aqi": 151, "european_aqi": None, "pm2_5": 55.5, "pm10": 80}},
    }
    with web_service(routes) as service:
        yield caller(build(OpenMeteo(*[service.url] * 3), Callers.trusting())), routes, service.requests


async def test_it_names_the_place_and_the_day_and_credits_its_source(meteo):
    tools, _, requests = meteo
    today = await tools.ok("get_weather", location="Paris")
    assert today["text"].startswith("Now in Paris, France: clear, 0 °C (32 °F), wind 12.5 km/h.")
    assert "[Open-Meteo](https://open-meteo.com/)" in today["text"] and today["sources"][0]["url"]
    for location in ("Paris, Texas", "Paris Texas", "Paris, TX"):
        tomorrow = await tools.ok("get_weather", location=location, day="tomorrow")
        assert tomorrow["text"].startswith(
            "Thursday 6 March 2031 in Paris, Texas, United States: rain, low -2 °C (28 °F), high 10 °C (50 °F), 80%"
        )
        assert requests[-1].query["latitude"] == "33.66"
    elsewhere = await tools.ok("get_weather", location="Paris, Canada")
    assert elsewhere["text"].startswith("Open-Meteo lists no Paris, Canada, so this is for Paris, France.")
    air = await tools.ok("get_air_quality", location="Paris")
    assert "US AQI 151 (unhealthy), PM2.5 55.5 µg/m³" in air["text"]


async def test_failures_name_their_cause(meteo):
    tools, routes, _ = meteo
    assert "no place called Upper Nowhere" in await tools.refused("get_weather", location="Upper Nowhere")
    for reply, why in [
        (rate_limited(), "limiting requests"),
        (Reply({"error": True, "reason": "Latitude is out of range"}, 400), "400: Latitude is out of range"),
        ({"daily": {"time": []}}, "no forecast"),
    ]:
        routes["/v1/forecast"] = reply
        assert why in await tools.refused("get_weather", location="Paris")


@pytest.mark.parametrize(
    ("wording", "days"),
    [
        ("", [5]),
        ("tonight", [5]),
        ("the day after tomorrow", [7]),
        ("Wednesday", [5]),
        ("next Wednesday", [12]),
        ("this weekend", [8, 9]),
        ("next weekend", [15, 16]),
        ("next 3 days", [5, 6, 7]),
        ("in 3 days", [8]),
        ("in two days", [7]),
        ("in a week", [12]),
        ("tomorrow at 3pm", [6]),
        ("Friday 18:30", [7]),
        ("2031-03-20", [20]),
        ("March 9th, 2031", [9]),
    ],
)
def test_days_count_from_the_place_s_today(wording, days):
    assert [day.day for day in days_meant(wording, DAYS)] == days


@pytest.mark.parametrize("wording", ["yesterday", "2031-03-21", "9 March 2030", "last Friday"])
def test_a_day_outside_the_forecast_is_refused(wording):
    with pytest.raises(FootnoterError, match="from 2031-03-05 to 2031-03-20"):
        days_meant(wording, DAYS)
