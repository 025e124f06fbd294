notebook: scorecard
title: A scorecard for German consumer loans
data: ../data/german_credit.csv.gz
target: risk
target_category: bad
# personal_status_sex and foreign_worker are left out: a lender may not use them.
predictors:
  [checking_account, duration, credit_history, purpose, amount, savings, employment,
   instalment_rate, other_debtors, residence, property, age, other_plans, housing,
   existing_credits, job, dependants, telephone]
labels:
  risk: Credit risk
  checking_account: Checking account
  duration: Duration in months
  credit_history: Credit history
  purpose: Purpose
  amount: Amount in DM
  savings: Savings
  employment: Time in job
  instalment_rate: Instalment rate band
  other_debtors: Other debtors
  residence: Time at address band
  property: Property
  age: Age
  other_plans: Other instalment plans
  housing: Housing
  existing_credits: Credits at this bank
  job: Job
  dependants: Dependants
  telephone: Telephone
variables:
  duration: {trend: ascending}
  age: {trend: monotonic}
  employment: {order: [unemployed, under 1 year, 1 to 3 years, 4 to 6 years, 7 years or more]}
note: >-
  The data are Hans Hofmann's German credit data, from the UCI Machine Learning Repository
  (CC BY 4.0). Sex, marital status and origin are left out.
