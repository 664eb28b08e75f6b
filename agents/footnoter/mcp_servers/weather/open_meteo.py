"""Open-Meteo's three APIs, and the parts of their replies that are used."""

from dataclasses import dataclass
from datetime import date

from pydantic import BaseModel

from footnoter.core.errors import FootnoterError
from footnoter.core.words import fold
from footnoter.mcp_servers.bundled import literal
from footnoter.mcp_servers.web import WebService

FORECAST_DAYS = 16
_CANDIDATES = 20
_COUNTRY_CODES = {"uk": "gb", "usa": "us", "america": "us", "britain": "gb", "uae": "ae"}
_US_STATES = dict(
    entry.strip().split(" ", 1)
    for entry in """al alabama, ak alaska, az arizona, ar arkansas, ca california, co colorado, ct connecticut,
    de delaware, dc district of columbia, fl florida, ga georgia, hi hawaii, id idaho, il illinois, in indiana, ia iowa,
    ks kansas, ky kentucky, la louisiana, me maine, md maryland, ma massachusetts, mi michigan, mn minnesota,
    ms mississippi, mo missouri, mt montana, ne nebraska, nv nevada, nh new hampshire, nj new jersey, nm new mexico,
    ny new york, nc north carolina, nd north dakota, oh ohio, ok oklahoma, or oregon, pa pennsylvania, ri rhode island,
    sc south carolina, sd south dakota, tn tennessee, tx texas, ut utah, vt vermont, va virginia, wa washington,
    wv west virginia, wi wisconsin, wy wyoming""".split(",")  # noqa: SIM905
)


class Place(BaseModel):
    name: str
    latitude: float
    longitude: float
    admin1: str = ""
    country: str = ""
    country_code: str = ""

    @property
    def full_name(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, (self.name, self.admin1, self.country))))

    def lies_in(self, region: str) -> bool:
        region = fold(region).replace(".", "").strip().removeprefix("the ")
        names = {region, _COUNTRY_CODES.get(region), _US_STATES.get(region)}
        return not names.isdisjoint(map(fold, (self.admin1, self.country, self.country_code)))


class _Places(BaseModel):
    results: list[Place] = []


class Now(BaseModel):
    temperature_2m: float | None = None
    weather_code: int | None = None
    wind_speed_10m: float | None = None


class Days(BaseModel):
    """Parallel to `time`, which starts at the place's own today. A value that is not known is null."""

    time: list[date]
    weather_code: list[int | None] = []
    temperature_2m_min: list[float | None] = []
    temperature_2m_max: list[float | None] = []
    precipitation_probability_max: list[float | None] = []


class Forecast(BaseModel):
    current: Now = Now()
    daily: Days


class Air(BaseModel):
    us_aqi: float | None = None
    european_aqi: float | None = None
    pm2_5: float | None = None
    pm10: float | None = None


class _AirReply(BaseModel):
    current: Air


@dataclass(frozen=True)
class OpenMeteo:
    geocoding_url: str
    forecast_url: str
    air_quality_url: str

    async def locate(self, location: str) -> Place:
        """The geocoder matches names only, so the "Texas" of "Paris, Texas" is matched here."""
        name, *regions = (part.strip() for part in location.split(","))
        if places := await self._named(name):
            return max(places, key=lambda place: sum(map(place.lies_in, filter(None, regions))))
        name, _, region = name.rpartition(" ")
        if name and (places := [place for place in await self._named(name) if place.lies_in(region)]):
            return places[0]
        raise FootnoterError(
            "unknown_place", f"Open-Meteo knows no place called {literal(location)}. Give a town's name."
        )

    async def _named(self, name: str) -> list[Place]:
        found = await WebService("Open-Meteo", self.geocoding_url).get(
            "/v1/search", name=name, count=_CANDIDATES
        )
        return found.shaped(_Places).results

    async def forecast(self, place: Place) -> Forecast:
        found = await WebService("Open-Meteo", self.forecast_url).get(
            "/v1/forecast",
            latitude=place.latitude,
            longitude=place.longitude,
            timezone="auto",
            forecast_days=FORECAST_DAYS,
            current=",".join(Now.model_fields),
            daily=",".join(name for name in Days.model_fields if name != "time"),
        )
        return found.shaped(Forecast)

    async def air(self, place: Place) -> Air:
        found = await WebService("Open-Meteo", self.air_quality_url).get(
            "/v1/air-quality",
            latitude=place.latitude,
            longitude=place.longitude,
            timezone="auto",
            current=",".join(Air.model_fields),
        )
        return found.shaped(_AirReply).current
