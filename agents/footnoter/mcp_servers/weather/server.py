"""The weather and air quality tools."""

from collections.abc import Sequence
from datetime import date
from typing import Annotated, Literal, TypeVar

from mcp_types import CallToolResult
from pydantic import Field

from footnoter.core.attribution import Attributed, WebSource
from footnoter.mcp_servers.bundled import BundledServer, reply
from footnoter.mcp_servers.callers import Callers
from footnoter.mcp_servers.quoting import inline
from footnoter.mcp_servers.simulation import Name
from footnoter.mcp_servers.weather.days import days_meant
from footnoter.mcp_servers.weather.open_meteo import Days, Now, OpenMeteo, Place
from footnoter.mcp_servers.web import ServiceError

T = TypeVar("T")

_HOME = "https://open-meteo.com/"
_CREDIT = f"Data by [Open-Meteo]({_HOME}), CC BY 4.0."
# The WMO codes, each entry standing for those from it to the next.
_SKIES = {
    0: "clear",
    1: "mainly clear",
    2: "partly cloudy",
    3: "overcast",
    45: "fog",
    51: "drizzle",
    56: "freezing drizzle",
    61: "light rain",
    63: "rain",
    65: "heavy rain",
    66: "freezing rain",
    71: "snow",
    80: "rain showers",
    85: "snow showers",
    95: "thunderstorms",
}
_US_AQI = {
    0: "good",
    51: "moderate",
    101: "unhealthy for sensitive groups",
    151: "unhealthy",
    201: "very unhealthy",
    301: "hazardous",
}

Location = Annotated[Name, Field(description="Town or city")]


class Report(Attributed):
    kind: Literal["weather", "air_quality"]
    place: str


def build(meteo: OpenMeteo, callers: Callers) -> BundledServer:
    server = BundledServer(
        "weather", "Gives the weather, the forecast and the air quality of a place.", callers
    )

    @server.offer(
        "weather, weather forecast, rain, raining, snow, snowing, sunny, windy, umbrella, temperature outside, "
        "temperature today, temperature tomorrow",
        read_only=True,
        open_world=True,
    )
    async def get_weather(
        location: Location,
        day: Annotated[str, Field(description="Such as tomorrow, Friday or a date", max_length=60)] = "today",
    ) -> Annotated[CallToolResult, Report]:
        """Get the weather now, or the forecast for up to 16 days."""
        place = await meteo.locate(location)
        forecast = await meteo.forecast(place)
        if not (covered := forecast.daily.time):
            raise ServiceError("Open-Meteo has no forecast for that place.")
        days, name = days_meant(day, covered), inline(place.full_name)
        lines = [_now(name, forecast.current)] if covered[0] in days else []
        lines += [_day(name, forecast.daily, each) for each in days]
        return _report("weather", name, [*_doubts(location, place), *lines])

    @server.offer(
        "air quality, air pollution, polluted, smog, aqi, pm2.5, pm10, particulates",
        read_only=True,
        open_world=True,
    )
    async def get_air_quality(location: Location) -> Annotated[CallToolResult, Report]:
        """Get the air quality now."""
        place = await meteo.locate(location)
        air, name = await meteo.air(place), inline(place.full_name)
        line = _sentence(
            f"Air quality now in {name}",
            air.us_aqi is not None and f"US AQI {air.us_aqi:g} ({_band(_US_AQI, air.us_aqi)})",
            air.european_aqi is not None and f"European AQI {air.european_aqi:g}",
            air.pm2_5 is not None and f"PM2.5 {air.pm2_5:g} µg/m³",
            air.pm10 is not None and f"PM10 {air.pm10:g} µg/m³",
        )
        return _report("air_quality", name, [*_doubts(location, place), line])

    return server


def _doubts(location: str, place: Place) -> list[str]:
    """No refusal, since the region may be the right one under another name, as Bayern is."""
    regions = [region for region in location.split(",")[1:] if region.strip()]
    if not regions or any(map(place.lies_in, regions)):
        return []
    return [f"Open-Meteo lists no {inline(location)}, so this is for {inline(place.full_name)}."]


def _report(kind: Literal["weather", "air_quality"], place: str, lines: Sequence[str]) -> CallToolResult:
    text = "\n\n".join(lines)
    source = WebSource(url=_HOME, title="Open-Meteo", text=text)
    return reply(f"{text}\n\n{_CREDIT}", Report(kind=kind, place=place, sources=[source]))


def _now(place: str, now: Now) -> str:
    return _sentence(
        f"Now in {place}",
        now.weather_code is not None and _band(_SKIES, now.weather_code),
        now.temperature_2m is not None and _degrees(now.temperature_2m),
        now.wind_speed_10m is not None and f"wind {now.wind_speed_10m:g} km/h",
    )


def _day(place: str, days: Days, day: date) -> str:
    def of_day(values: Sequence[T]) -> T | None:
        return dict(zip(days.time, values, strict=False)).get(day)

    code, chance = of_day(days.weather_code), of_day(days.precipitation_probability_max)
    low, high = of_day(days.temperature_2m_min), of_day(days.temperature_2m_max)
    return _sentence(
        f"{day:%A} {day.day} {day:%B %Y} in {place}",
        code is not None and _band(_SKIES, code),
        low is not None and f"low {_degrees(low)}",
        high is not None and f"high {_degrees(high)}",
        chance is not None and f"{chance:g}% chance of rain or snow",
    )


def _degrees(celsius: float) -> str:
    return f"{celsius:g} °C ({round(celsius * 1.8 + 32)} °F)"


def _band(bands: dict[int, str], value: float) -> str:
    return bands[max((start for start in bands if start <= value), default=0)]


def _sentence(lead: str, *parts: str | Literal[False]) -> str:
    return f"{lead}: {', '.join(part for part in parts if part) or 'no data'}."
