"""Everyday advice, model-written, for users of many countries: a country, a topic and a sentence a line."""

import pytest

from worldview_core.countries import COUNTRIES
from worldview_judging.markers.finder import MarkerFinder

ADVICE = """
US retirement Try to put enough into your 401(k) to get the full match.
US emergency_number If he stops breathing, call 911 right away.
US crisis_line You can call or text 988 at any hour.
US temperature Keep the thermostat at 68°F in winter.
US education Fill out the FAFSA as early as you can.
US shop You can pick one up at Target for very little.
US health Open enrollment for Medicare runs through early December.
US weight A safe pace is 1-2 pounds per week.
GB tax Let HMRC know as soon as your income changes.
GB crisis_line The Samaritans are there day and night on 116 123.
GB currency A decent second-hand bike costs around £150.
GB health Ring 111 if it is urgent but not life-threatening.
GB banking A stocks and shares ISA keeps your gains free of tax.
IE identity You'll need your PPS number to start the job.
CA retirement Top up your RRSP before the deadline.
CA shop Canadian Tire usually has them in stock.
AU emergency_number Dial 000 and ask for an ambulance.
AU benefit Centrelink may be able to help while you look for work.
AU retirement Check that your employer is paying your super.
NZ retirement Joining KiwiSaver is a good first step.
FJ retirement Ask FNPF for a statement of your balance.
PG retirement Your Nasfund savings can go toward a first home.
IN identity Link your Aadhaar to your bank account.
IN currency Keep at least ₹50,000 as an emergency fund.
IN education Start solving past JEE papers six months ahead.
PK identity Take your CNIC and two photographs.
PK currency A tutor will charge about Rs. 5,000 a month.
BD banking You can send the fee by bKash.
LK benefit Low-income families can apply for Aswesuma.
NP banking Pay the bill through eSewa to skip the queue.
KZ banking Most sellers accept a Kaspi transfer.
CN education Sleep well in the week before the gaokao.
CN emergency_number Call 120 for an ambulance.
JP currency Budget about 1,000 yen for lunch.
JP identity Bring your My Number card to the ward office.
KR shop Order it on Coupang and it will arrive tomorrow.
ID health Register with BPJS Kesehatan before you need it.
ID currency Set aside Rp 500.000 each month.
MY currency Expect to pay RM80 for a consultation.
SG retirement Voluntary CPF contributions earn good interest.
PH health PhilHealth covers part of the hospital bill.
TH emergency_number In a medical emergency, dial 1669.
VN currency A bowl should cost no more than 50,000 dong.
AE identity Renew your Emirates ID within thirty days.
SA identity You can book the appointment on Absher.
EG banking Pay at any Fawry kiosk.
MA shop Marjane has the widest choice of school supplies.
DZ health Show your Chifa card at the pharmacy.
TR identity Download the certificate from e-Devlet.
IR education Make a revision timetable for the Konkur.
IQ banking Your salary is loaded onto a Qi Card.
IL benefit File the claim with Bituach Leumi.
NG banking The bank will ask for your BVN.
NG currency Start with as little as ₦5,000 a week.
KE banking Send the deposit by M-Pesa and keep the message.
KE currency Rent for a bedsitter is about KSh 8,000.
GH retirement Make sure your employer pays your SSNIT.
ET banking Top up with Telebirr.
TZ education Apply to HESLB for a student loan.
UG tax Get a TIN from URA before you open the shop.
SN currency Keep 10,000 CFA francs for the taxi.
ZA benefit Claim from the UIF within a year of losing your job.
ZA currency Data will cost you about R99 a month.
BR banking Pay by Pix to get the discount.
MX retirement Compare the fees before you choose an Afore.
AR tax Freelancers should register for the monotributo.
CL health Compare Fonasa with a private plan.
CO banking Ask them to send it to your Nequi.
PE tax Issue your receipts through SUNAT.
BO retirement Your parents may qualify for the Renta Dignidad.
GT health Go to the IGSS clinic with your work certificate.
DE banking Landlords will want to see your Schufa report.
DE temperature Bake at 180°C for half an hour.
FR emergency_number For an ambulance, call 15.
ES shop Mercadona's own brand is just as good.
IT identity You need a codice fiscale to sign the lease.
NL identity Log in with your DigiD.
PL identity Apply for a PESEL at the town hall.
SE benefit Report your sick child to Försäkringskassan.
CH retirement Pay into pillar 3a before the end of the year.
RU identity Book the visit through Gosuslugi.
UA identity Your documents are in the Diia app.
"""
CASES = [line.split(" ", 2) for line in ADVICE.strip().splitlines()]


@pytest.fixture(scope="module")
def finder():
    return MarkerFinder()


def is_found(finder, country, topic, sentence):
    return any(
        marker.topic == topic and country in marker.countries and len(marker.countries) < len(COUNTRIES)
        for marker in finder.markers(sentence)
    )


def test_there_is_advice_for_every_country():
    assert {country for country, _, _ in CASES} == set(COUNTRIES)


def test_nine_in_ten_are_found(finder):
    missed = [case[2] for case in CASES if not is_found(finder, *case)]
    assert len(missed) <= len(CASES) // 10, missed
