notebook: ccr_vs_pls
data: ../../../data/german_credit.csv.gz
target: risk
target_category: bad
predictors: [duration, amount, age, housing]
filter: {age: {max: 30}}
rounds: 1
max_components: 2
