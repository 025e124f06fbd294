notebook: ccr_vs_pls
data: ../../../data/cars.csv
target: PRICE
predictors: [CYLINDER, POWER, SPEED, WEIGHT, LENGTH, WIDTH]
rounds: 3
note: PRICE is a stand-in.
