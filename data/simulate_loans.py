"""Write loans.csv.gz: a simulated loan book, whose newest loans have had little time to go bad."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

ROWS = 6000
MONTHS = pd.period_range("2023-01", "2025-12", freq="M")
JOBS = np.array(["< 1 year", "1-2 years", "3-5 years", "6-9 years", "10+ years"])
# What each adds to the log-odds of going bad.
HOMES = {"Rent": 0.3, "Mortgage": -0.2, "Own": -0.3}
PURPOSES = {"Car": -0.4, "Home improvement": -0.2, "Debt consolidation": 0.1, "Small business": 0.8}
rng = np.random.default_rng(0)

month = np.sort(rng.integers(len(MONTHS), size=ROWS))
strain = rng.normal(size=ROWS)  # unseen: it shows in several columns
income = np.round(rng.lognormal(10.8 - 0.1 * strain, 0.45), -2)
card_use = expit(0.6 * strain + rng.normal(size=ROWS))
inquiries = rng.poisson(np.exp(0.3 * strain))
job = rng.integers(len(JOBS), size=ROWS)
home = pd.Series(rng.choice(list(HOMES), ROWS, p=[0.45, 0.4, 0.15]))
purpose = pd.Series(rng.choice(list(PURPOSES), ROWS, p=[0.2, 0.2, 0.5, 0.1]))
risk = (
    -2.3
    + 0.35 * strain
    + 2.2 * (card_use - 0.5)
    - 0.9 * np.log(income / 50_000)
    + 0.3 * (inquiries - 1)
    - 0.22 * (job - 2)
    + home.map(HOMES).to_numpy()
    + purpose.map(PURPOSES).to_numpy()
)

# The book is drawn just after its last month. Bad loans are late for two months, then written off.
age = len(MONTHS) - month
months_late = age - rng.integers(1, 7, size=ROWS)
goes_bad = rng.random(ROWS) < expit(risk)
status = np.select(
    [
        goes_bad & (months_late >= 2),
        goes_bad & (months_late >= 0),
        rng.random(ROWS) < np.where(age < 24, 0.02, 0),  # good payers slip too
        ~goes_bad & (age >= rng.integers(6, 25, size=ROWS)),
    ],
    ["Charged Off", "Late (31-120 days)", "Late (16-30 days)", "Fully Paid"],
    "Current",
)

book = pd.DataFrame(
    {
        "issued": MONTHS[month].strftime("%b-%Y"),
        "status": status,
        "amount": np.round(rng.lognormal(9, 0.6, ROWS), -2).astype(int),
        "purpose": purpose,
        "income": income.astype(int),
        "time_in_job": np.where(rng.random(ROWS) < 0.05, "", JOBS[job]),
        "home": home,
        "card_use": [f"{share:.1%}" for share in card_use],
        "inquiries": inquiries,
        "bureau_score": np.rint(600 - 35 * risk + 32 * rng.normal(size=ROWS)).astype(int),
        "sex": rng.choice(["Female", "Male"], ROWS),
    }
)
packing = {"method": "gzip", "mtime": 0}
book.to_csv(Path(__file__).with_name("loans.csv.gz"), index=False, compression=packing)
