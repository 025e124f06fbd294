notebook: explain
data: ../../../data/german_credit.csv.gz
target: amount
predictors: [duration, age, instalment_rate]
model: linear
reading: refit
sample_size: 30
