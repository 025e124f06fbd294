# Two chosen rows of the simulated survey. With four predictors, the report also draws the lattice.
notebook: explain
title: Why two callers were predicted to feel as they did (simulated data)
data: ../data/call_centre.csv
target: overall
predictors: [Q12, Q13, Q18a, region]
weight: weight
labels:
  overall: Overall satisfaction
  id: Caller
  region: Region
  Q12: I reached an agent quickly
  Q13: The agent listened to me
  Q18a: My problem was solved
model: mlp
id_column: id
rows: [47, 203]
