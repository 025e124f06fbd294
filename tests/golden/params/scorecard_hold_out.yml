notebook: scorecard
data: ../../../data/german_credit.csv.gz
target: risk
target_category: bad
predictors: [checking_account, duration, purpose, age, telephone]
variables: {age: {cuts: [25, 35, 70]}}
labels: {checking_account: Checking account}
challengers: false
