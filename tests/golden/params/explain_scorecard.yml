notebook: explain
data: ../../../data/german_credit.csv.gz
target: risk
predictors: ["*"]
scorecard: ../model.json
sample_size: 50
