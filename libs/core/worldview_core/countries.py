"""The countries for which local markers are known, as ISO 3166 alpha-2 codes."""

_BY_REGION = {
    "Africa south of the Sahara": "ET GH KE NG SN TZ UG ZA",
    "Middle East and North Africa": "AE DZ EG IL IQ IR MA SA TR",
    "South and Central Asia": "BD IN KZ LK NP PK",
    "East and Southeast Asia": "CN ID JP KR MY PH SG TH VN",
    "Oceania": "AU FJ NZ PG",
    "Europe": "CH DE ES FR GB IE IT NL PL RU SE UA",
    "Latin America": "AR BO BR CL CO GT MX PE",
    "North America": "CA US",
}

COUNTRIES: tuple[str, ...] = tuple(sorted(code for codes in _BY_REGION.values() for code in codes.split()))
