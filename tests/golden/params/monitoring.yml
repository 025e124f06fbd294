notebook: scorecard
model: ../model.json
data: ../../../data/german_credit.csv.gz
filter: {age: {max: 30}}
