# Simulated by data/simulate_hotels.py: worded ratings and a 0-10 recommendation, over six quarters.
notebook: key_drivers
title: Would guests recommend our hotels? (simulated data)
data: ../data/hotels.csv.gz
target: Recommend
predictors: ["*"]
date: Checkout
segment: Stay
labels:
  Recommend: How likely are you to recommend us?
  Stay: Type of stay
