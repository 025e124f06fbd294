notebook: monitoring
title: Monitoring the German loan scorecard, on stand-in data
# Naming another report's output makes the build run that report first. In real use, name a copy
# of the approved model, since a rebuild replaces everything in reports/.
model: ../reports/german_credit/model.json
data: ../data/german_credit.csv.gz
filter: {age: {max: 30}}
note: >-
  The new data are a stand-in: the applicants aged up to 30 in the file that the scorecard was built
  from (Hans Hofmann's German credit data, UCI, CC BY 4.0), as if the bank had turned to younger
  customers. Most were training rows, so ranking and calibration are flattered.
