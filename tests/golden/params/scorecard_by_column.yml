notebook: scorecard
data: ../../../data/german_credit.csv.gz
target: risk
target_category: bad
predictors: [checking_account, duration, savings]
sample: residence
training_values: [2, 4]
weight: existing_credits
weight_kind: sampling
population_rate: 0.1
grades: 4
challengers: false
