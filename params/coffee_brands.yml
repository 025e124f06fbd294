# Simulated by data/simulate_coffee.py: four chains, each with a liking and six images.
notebook: key_drivers
title: Where Brewline stands among coffee chains (simulated data)
data: ../data/coffee.csv.gz
target: "Q1_{brand}"
predictors: ["Q2_*_{brand}"]
stack: {Brewline: 1, Copper Cup: 2, Daybreak: 3, Kiln: 4}
focus: Brewline
scales: {"Q1_{brand}": {worst: 1, best: 10}}
