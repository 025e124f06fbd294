notebook: ccr_vs_pls
title: Car prices, by CCR and PLS
data: ../data/cars.csv
target: PRICE
predictors: [CYLINDER, POWER, SPEED, WEIGHT, LENGTH, WIDTH]
labels:
  PRICE: Price (a stand-in)
  CYLINDER: Engine size
  POWER: Power
  SPEED: Top speed
  WEIGHT: Weight
  LENGTH: Length
  WIDTH: Width
note: >-
  The six predictors are Michel Tenenhaus's published figures, but PRICE is a stand-in: it was
  constructed so that training results agree with the slides "Comparison of two methods: CCR and
  PLS-Regression". Held-out scores, the models that they choose and single cars' prices are only
  indicative.
